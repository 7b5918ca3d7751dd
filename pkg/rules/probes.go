package rules

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

const (
	// apiProbe is the name of the probe that needs no URL.
	apiProbe = "api"
	// maxProbeTimeout keeps the first round of requests from holding up a run's start.
	maxProbeTimeout = 5 * time.Second
)

// Probe is a URL that a run asks once a second. Its tags are the keys of a policy file.
type Probe struct {
	Name string `yaml:"name"`
	// URL is empty for the API server, or where a flag gives it.
	URL string `yaml:"url"`
	// Operator is the one whose word is set against it.
	Operator string        `yaml:"operator"`
	CAFile   string        `yaml:"caFile"`
	Timeout  time.Duration `yaml:"timeout"`
	// MaxDisruption is how long its outages may be in all.
	MaxDisruption time.Duration `yaml:"maxDisruption"`
}

// Probe returns what the policy says of a probe, which need not be among its own.
func (p *Policy) Probe(name string) Probe {
	probe := Probe{Name: name}
	if i := slices.IndexFunc(p.Probes, func(own Probe) bool { return own.Name == name }); i >= 0 {
		probe = p.Probes[i]
	}
	if name == apiProbe {
		probe.Operator = cmp.Or(probe.Operator, "kube-apiserver")
	}
	return probe
}

// ProbesWith returns the probes of a run: those of the flags, each "NAME=URL" or "api", and the policy's others.
func (p *Policy) ProbesWith(flags []string) ([]Probe, error) {
	var probes []Probe
	has := func(name string) bool {
		return slices.ContainsFunc(probes, func(p Probe) bool { return p.Name == name })
	}
	for _, flag := range flags {
		name, address, hasURL := strings.Cut(flag, "=")
		_, err := parseProbeName(name)
		probe := p.Probe(name)
		if err == nil && hasURL {
			probe.URL, err = parseProbeURL(address)
		}
		if err == nil && has(name) {
			err = fmt.Errorf("%s is given twice: give each probe a name of its own", name)
		}
		if err != nil {
			return nil, fmt.Errorf("--probe: %w", err)
		}
		probes = append(probes, probe)
	}
	for _, own := range p.Probes {
		if !has(own.Name) {
			probes = append(probes, own)
		}
	}
	for _, probe := range probes {
		if probe.URL == "" && probe.Name != apiProbe {
			return nil, fmt.Errorf("probe %s has no URL: pass --probe %[1]s=URL, or give it a url in the policy", probe.Name)
		}
	}
	return probes, nil
}

// parseProbeName and parseProbeURL do not quote what they refuse, which may hold a credential.
func parseProbeName(s string) (string, error) {
	if !conditionType.MatchString(s) || strings.Contains(s, "/") {
		return "", errors.New(`a probe needs a name of letters, digits and "-", as in shop=https://shop.example.com/`)
	}
	return s, nil
}

func parseProbeURL(s string) (string, error) {
	if u, err := url.Parse(s); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return "", errors.New("a probe's URL must be http or https, with a host, as in https://shop.example.com/")
	}
	return s, nil
}

func (p *Policy) readProbes(list yamlfile.Value) {
	p.Probes = nil
	for _, v := range list.List() {
		var probe Probe
		given := yamlfile.Fields{
			"name":          yamlfile.Into(&probe.Name, parseProbeName),
			"url":           yamlfile.Into(&probe.URL, parseProbeURL),
			"operator":      yamlfile.Into(&probe.Operator, vocabulary.Operator),
			"timeout":       yamlfile.Into(&probe.Timeout, yamlfile.PositiveDuration),
			"maxDisruption": yamlfile.Into(&probe.MaxDisruption, yamlfile.Duration),
			"caFile": func(path yamlfile.Value) {
				probe.CAFile, _ = path.Text()
				if !filepath.IsAbs(probe.CAFile) {
					probe.CAFile = filepath.Join(filepath.Dir(path.Position().File), probe.CAFile)
				}
			},
		}.Read(v)
		switch {
		case given != nil && !given["name"]:
			v.Faultf("a probe has no name: add one, such as name: shop")
		case probe.Timeout > maxProbeTimeout:
			v.Faultf("a probe's timeout is over the limit of %s: shorten it", maxProbeTimeout)
		case probe.Name != "" && slices.ContainsFunc(p.Probes, func(other Probe) bool { return other.Name == probe.Name }):
			v.Faultf("there is already a probe named %s: give this one another name", probe.Name)
		}
		p.Probes = append(p.Probes, probe)
		if probe.Operator != "" {
			p.named = append(p.named, probe.Operator)
		}
	}
}

// OperatorOf names the operator whose word is set against a probe, or is "".
func (p *Policy) OperatorOf(probe string) string { return p.Probe(probe).Operator }
