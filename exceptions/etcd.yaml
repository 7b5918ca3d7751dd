# Known violations of the etcd operator.
exceptions: []
