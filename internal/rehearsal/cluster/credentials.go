package cluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// User is the name of a user with a static token.
type User string

// Admin may do anything. The others may do nothing until they are granted it.
const (
	Admin User = "admin"
	Alice User = "alice"
	Bob   User = "bob"
	Carol User = "carol"
)

// credentials are shared by all API servers, so that one kubeconfig fits any of
// them and any proxy in front of them.
type credentials struct {
	certFile, keyFile, tokenFile string

	certPEM     []byte
	certificate tls.Certificate
	tokens      map[User]string
}

func newCredentials(dir string, extraUsers []User) (*credentials, error) {
	certPEM, keyPEM, err := selfSigned()
	if err != nil {
		return nil, err
	}
	c := &credentials{
		certFile:  filepath.Join(dir, "server.crt"),
		keyFile:   filepath.Join(dir, "server.key"),
		tokenFile: filepath.Join(dir, "tokens.csv"),
		certPEM:   certPEM,
		tokens:    map[User]string{},
	}
	c.certificate, err = tls.X509KeyPair(certPEM, keyPEM)
	if err != nil {
		return nil, err
	}
	var csv []byte
	for _, user := range append([]User{Admin, Alice, Bob, Carol}, extraUsers...) {
		group := "users"
		if user == Admin {
			group = "system:masters"
		}
		c.tokens[user] = rand.Text()
		csv = fmt.Appendf(csv, "%s,%s,%s,%s\n", c.tokens[user], user, user, group)
	}
	return c, errors.Join(
		os.WriteFile(c.certFile, certPEM, 0o600),
		os.WriteFile(c.keyFile, keyPEM, 0o600),
		os.WriteFile(c.tokenFile, csv, 0o600),
	)
}

func selfSigned() (certPEM, keyPEM []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "testcluster"},
		NotBefore:             time.Now().AddDate(0, 0, -1),
		NotAfter:              time.Now().AddDate(0, 1, 0),
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1)},
		DNSNames:              []string{"localhost"},
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, nil, err
	}
	keyDER, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return nil, nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}),
		pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: keyDER}), nil
}

// Certificate is what the API servers present. A proxy that ends TLS can too.
func (c *Cluster) Certificate() tls.Certificate { return c.credentials.certificate }

// Token returns the user's bearer token. An unknown user gets one that the
// servers answer with 401.
func (c *Cluster) Token(user User) string {
	if token, ok := c.credentials.tokens[user]; ok {
		return token
	}
	return "not-the-token-of-" + string(user)
}

// RESTConfig configures a client of the server or proxy at url, with no rate limit.
func (c *Cluster) RESTConfig(url string, user User) *rest.Config {
	return &rest.Config{
		Host:            url,
		BearerToken:     c.Token(user),
		TLSClientConfig: rest.TLSClientConfig{CAData: c.credentials.certPEM},
		QPS:             -1,
	}
}

// Kubeconfig returns a kubeconfig whose cluster, user and context are all named
// after the user.
func (c *Cluster) Kubeconfig(url string, user User) *clientcmdapi.Config {
	name := string(user)
	config := clientcmdapi.NewConfig()
	config.Clusters[name] = &clientcmdapi.Cluster{Server: url, CertificateAuthorityData: c.credentials.certPEM}
	config.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: c.Token(user)}
	config.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	config.CurrentContext = name
	return config
}

// WriteKubeconfig writes Kubeconfig to path in one step, so that a reader never
// sees half of it.
func (c *Cluster) WriteKubeconfig(path, url string, user User) error {
	err := clientcmd.WriteToFile(*c.Kubeconfig(url, user), path+".new")
	if err == nil {
		err = os.Rename(path+".new", path)
	}
	if err != nil {
		return fmt.Errorf("writing a kubeconfig: %w", err)
	}
	return nil
}
