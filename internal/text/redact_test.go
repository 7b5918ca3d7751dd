package text_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

var (
	secretKeys = []string{
		"password", "PASSWD", "passphrase", "db_pass", "secret", "clientSecret", "client-key-data", "token", "X-Auth-Token",
		"AWS_SECRET_ACCESS_KEY", "apikey", "private_key", "tls.key", ".dockerconfigjson", "credentials", "auth", "AccountKey",
		"Authorization", "Set-Cookie", "bindPassword2", "passwords", "secret_key_base", "tokens", "api_keys",
	}
	notations = []string{
		`%s=%s`, `%s = %s`, `%s: %s`, `%s:%s`, `%s="%s"`, `%s: '%s'`, `{"%s":"%s"}`, `{'%s': '%s'}`, `{\"%s\":\"%s\"}`,
		`{\\\"%s\\\": \\\"%s\\\"}`, `"%s" => "%s"`, `map[%s:[%s]]`, `{"%s":["a","%s"]}`, `<%s>%s</x>`, `<%s type="a">%s</x>`,
		`<%s><![CDATA[%s]]></x>`, `--%s %s`, `--%s=%s`, `/x?a=b&%s=%s&c=d`, `%s%%3D%s`, "%s: |\n  %s\n", "%s:\n  %s\n",
		`{"name":"%s","value":"%s"}`, "- name: %s\n  value: %s", `&quot;%s&quot;:&quot;%s&quot;`, `env["%s"] = "%s"`,
		`{'%s': b'%s'}`, `%s="%s`,
	}
)

var _ = Describe("Redact", func() {
	It("removes the value of every key in every notation, and changes nothing a second time", func() {
		for _, key := range secretKeys {
			for _, notation := range notations {
				for _, secret := range []string{"Zq8xw3Lk", "Zq8/xw+3Lk==", "Zq8_xw-3.Lk"} {
					in := "sync failed with " + fmt.Sprintf(notation, key, secret) + " and more"
					out := text.Redact(in)
					Expect(out).NotTo(Or(ContainSubstring("Zq8"), ContainSubstring("Lk")), in)
					Expect(text.Redact(out)).To(Equal(out), in)
				}
			}
		}
	})

	DescribeTable("keeps what surrounds a secret", func(shape, secret string) {
		Expect(text.Redact(fmt.Sprintf(shape, secret))).To(Equal(fmt.Sprintf(shape, "[redacted]")))
	},
		Entry(nil, "client-key-data: %s", "hunter"),
		Entry(nil, `{"secret":"%s","name":"a"}`, `two \" words`),
		Entry(nil, `{'password': '%s'}`, "it''s"),
		Entry(nil, "map[Authorization:[Basic %s] Accept:[*/*]]", "am9l"),
		Entry(nil, "sent Authorization: Basic %s to it", "am9l"),
		Entry(nil, "Cookie: %s sent", "a=b; session=c"),
		Entry(nil, "proxyconnect user:%s@proxy:3128 refused", "p@ss:w/rd"),
		Entry(nil, "passphrase=%s failed", "a,b"),
		Entry(nil, "<password>%s</password>", "two words"),
		Entry(nil, `login with password "%s" failed`, "hunter"),
		Entry(nil, "curl -u joe:%s host", "hunter"),
		Entry(nil, "secret: %s", "hunter"),
		Entry(nil, "unable to fetch credentials: %s", "Zq8xw3Lk403"),
		Entry(nil, "token=%s and more", "[redacted]Zq8"),
		Entry(nil, "oc login -u kubeadmin -p %s https://api:6443", "hunter"),
		Entry(nil, "podman login -p %s registry", "'two words'"),
		Entry(nil, "oc --kubeconfig=/x login  -u joe -p  %s", "hunter"),
		Entry(nil, "helm registry login quay -u 'joe b' -p %s", "hunter"),
		Entry(nil, `exec ["podman","login","-u","joe","-p","%s"] failed`, "hunter"),
		Entry(nil, "oc login -p %s failed", `\"two words\"`),
		Entry(nil, "the password is: %s", "Hunter-2"),
		Entry(nil, "the password was %s", "12345678"),
		Entry(nil, "sshpass -p %s ssh -p 22 host", "hunter"),
		Entry(nil, "the kubeadmin password is %s", "hunter2"),
		Entry(nil, "Password for admin: %s was refused", "hunter2"),
	)

	DescribeTable("leaves prose and names readable", func(message string) {
		Expect(text.Redact(message)).To(Equal(message))
	},
		Entry(nil, `secret "pull-secret" not found`),
		Entry(nil, `failed to get secret: secrets "v4-0-config-system-session" not found`),
		Entry(nil, `missing secret: openshift-config/pull-secret`),
		Entry(nil, `cannot read "db-password": not found`),
		Entry(nil, `secret/pull-secret: not found`),
		Entry(nil, `missing required resources: [secrets: etcd-all-certs-3, configmaps: etcd-pod-3]`),
		Entry(nil, `MountVolume.SetUp failed for volume "token" : secret "serving-cert" not found`),
		Entry(nil, `open /var/run/secrets/kubernetes.io/serviceaccount/token: no such file or directory`),
		Entry(nil, `cannot refresh token: Post "https://sts.example.invalid": x509: unknown authority`),
		Entry(nil, `bad credentials: NoCredentialProviders: no valid providers; get token: 401 Unauthorized`),
		Entry(nil, `taint key=node-role.kubernetes.io/master, secretName: tls, automountServiceAccountToken=false`),
		Entry(nil, `{"secret":{"secretName":"etcd-client"},"token":null}`),
		Entry(nil, `pull registry:5000/ocp/release:4.21@sha256:0123 as serviceAccount:a@b.invalid`),
		Entry(nil, `the password is empty; get password for admin: x509: unknown authority`),
		Entry(nil, `oc login failed: cannot run mkdir -p /tmp/x`),
		Entry(nil, `the password is base64-encoded, and the password is 12 characters long`),
		Entry(nil, `unable to retrieve auth token: invalid username/password: unauthorized: authentication required`),
		Entry(nil, `error validating secret openshift-config/ldap-bind-password: missing required key`),
		Entry(nil, `cannot list oauthaccesstokens: the server is currently unable to handle the request`),
		Entry(nil, `oc login failed; mkdir -p /tmp/x`),
		Entry(nil, `unable to fetch credentials: AccessDenied403`),
		Entry(nil, `cannot get token: InvalidClientTokenId`),
		Entry(nil, `the --token flag is required; cache bypass=on`),
	)
})

// FuzzRedact puts a marked secret in any surroundings.
func FuzzRedact(f *testing.F) {
	f.Add(`token="a`, `" password=[`, uint8(0), uint8(6))
	f.Add("Authorization: Basic", "\xff@sha256", uint8(4), uint8(2))
	f.Fuzz(func(t *testing.T, before, after string, key, notation uint8) {
		const secret = "Zq8xw3Lk"
		if strings.Contains(before+after, secret) {
			t.Skip()
		}
		marked := fmt.Sprintf(notations[int(notation)%len(notations)], secretKeys[int(key)%len(secretKeys)], secret)
		in := before + " " + marked + " " + after
		if out := text.Redact(in); strings.Contains(out, secret) {
			t.Errorf("%q gave %q", in, out)
		}
	})
}

// BenchmarkRedact has the worst cases that are known. Each must take time in step with its size.
func BenchmarkRedact(b *testing.B) {
	for _, unit := range []string{
		"token=", "a token:", "<token>", "token=[", `secret "`, `secret \"`, "a:b@", "token:a,", "curl -u ", "login -a ",
	} {
		for _, size := range []int{10_000, 100_000} {
			in := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprint(unit, size), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					text.Redact(in)
				}
			})
		}
	}
}
