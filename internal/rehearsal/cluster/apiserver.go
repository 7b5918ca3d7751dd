package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"path/filepath"

	configv1client "github.com/openshift/client-go/config/clientset/versioned/typed/config/v1"
	mcfgv1client "github.com/openshift/client-go/machineconfiguration/clientset/versioned/typed/machineconfiguration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	policyv1client "k8s.io/client-go/kubernetes/typed/policy/v1"
	"k8s.io/client-go/rest"
)

// ServiceNetwork is the range of services' addresses, which is OpenShift's default.
const ServiceNetwork = "172.30.0.0/16"

// ServerOptions configure one API server.
type ServerOptions struct {
	// EtcdAddress is the host:port at which the server reaches etcd, such as a
	// proxy's. The default is the cluster's Etcd.Address.
	EtcdAddress string
	// Flags are added to the server's command line, and win over the usual ones.
	Flags []string
}

// APIServer is one kube-apiserver, with an admin's clients that are not rate limited.
type APIServer struct {
	process
	// Address is its host:port and URL its https address. Both outlive restarts.
	Address, URL string

	Core     corev1client.CoreV1Interface
	Policy   policyv1client.PolicyV1Interface
	Config   configv1client.ConfigV1Interface
	Machines mcfgv1client.MachineconfigurationV1Interface
	Dynamic  dynamic.Interface

	cluster *Cluster
}

// AddAPIServer starts another API server on the cluster's etcd.
func (c *Cluster) AddAPIServer(ctx context.Context, opts ServerOptions) (*APIServer, error) {
	address, err := FreeAddress(ctx)
	if err != nil {
		return nil, fmt.Errorf("starting kube-apiserver: %w", err)
	}
	host, port, _ := net.SplitHostPort(address)
	s := &APIServer{Address: address, URL: "https://" + address, cluster: c}
	if err := s.connect(); err != nil {
		return nil, fmt.Errorf("making clients: %w", err)
	}
	s.process = process{
		name:    "kube-apiserver",
		path:    c.binaries.apiServer,
		logFile: filepath.Join(c.dir, "kube-apiserver-"+port+".log"),
		ready:   s.serving,
		args: append([]string{
			"--etcd-servers=http://" + cmp.Or(opts.EtcdAddress, c.Etcd.Address),
			"--etcd-compaction-interval=0",
			"--bind-address=" + host,
			"--advertise-address=" + host,
			"--secure-port=" + port,
			"--endpoint-reconciler-type=none",
			"--service-cluster-ip-range=" + ServiceNetwork,
			"--allow-privileged",
			"--cert-dir=" + c.dir,
			"--tls-cert-file=" + c.credentials.certFile,
			"--tls-private-key-file=" + c.credentials.keyFile,
			"--token-auth-file=" + c.credentials.tokenFile,
			"--authorization-mode=RBAC",
			"--service-account-issuer=https://kubernetes.default.svc",
			"--service-account-key-file=" + c.credentials.keyFile,
			"--service-account-signing-key-file=" + c.credentials.keyFile,
			"--disable-admission-plugins=" + c.flavor.disabledAdmission(),
			// Without these two, an open watch holds up a shutdown for a minute.
			"--shutdown-send-retry-after=true",
			"--shutdown-watch-termination-grace-period=1s",
		}, opts.Flags...),
	}
	c.mu.Lock()
	c.servers = append(c.servers, s)
	c.mu.Unlock()
	if err := s.Start(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// disabledAdmission lets in a pod that has no service account, and an operator's pod
// that would meet its namespace's security level only by what OpenShift's admission adds.
// It calls no webhook of an operator's: no pod would answer, and in a CI job on OpenShift
// a service's address here is that of another service there.
func (f Flavor) disabledAdmission() string {
	if f == Rehearsal {
		return "ServiceAccount,PodSecurity,MutatingAdmissionWebhook,ValidatingAdmissionWebhook"
	}
	return "ServiceAccount"
}

func (s *APIServer) connect() error {
	config := s.cluster.RESTConfig(s.URL, Admin)
	config.WarningHandler = rest.NoWarnings{}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	s.Core, err = corev1client.NewForConfigAndClient(config, client)
	if err != nil {
		return err
	}
	s.Policy, err = policyv1client.NewForConfigAndClient(config, client)
	if err != nil {
		return err
	}
	s.Config, err = configv1client.NewForConfigAndClient(config, client)
	if err != nil {
		return err
	}
	s.Machines, err = mcfgv1client.NewForConfigAndClient(config, client)
	if err != nil {
		return err
	}
	s.Dynamic, err = dynamic.NewForConfigAndClient(config, client)
	return err
}

func (s *APIServer) serving(ctx context.Context) error {
	if err := s.Core.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error(); err != nil {
		return err
	}
	// A controller of the server's own makes this one, maybe after it is ready.
	_, err := s.Core.Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
	return err
}

// Restart stops the server in good order and starts it again on the same port.
func (s *APIServer) Restart(ctx context.Context) error {
	s.Stop()
	return s.Start(ctx)
}
