package rehearsal

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// maxLastQuiet bounds the quiet after the last reboot, which no further act depends on.
const maxLastQuiet = 15 * time.Second

// loadJudge writes the whole policy to a file, and judges by that, so that `check` can too.
func (o *options) loadJudge(path string) (*judge.Judge, error) {
	policy, err := o.wholePolicy()
	if err == nil {
		err = os.WriteFile(path, policy, 0o644)
	}
	var j *judge.Judge
	if err == nil {
		j, err = judge.Load(path, exceptions.Options{Paths: o.exceptions, NoBuiltin: true}, recording.ScopeAll)
	}
	if err != nil {
		_, inUsersFile := rules.LoadPolicy(o.policy) // It gives the lines that the user knows.
		return nil, cmp.Or(inUsersFile, err)
	}
	if len(j.Policy.Probes) > 0 {
		return nil, fmt.Errorf("%s has probes, and a rehearsal reaches nothing but its own control plane; "+
			"give it a policy without them", o.policy)
	}
	return j, cmp.Or(j.Choose([]string{o.operator}), j.Require(o.requiredRules(j)))
}

// wholePolicy is several documents, of which the later overrides the earlier.
func (o *options) wholePolicy() ([]byte, error) {
	own := fmt.Appendf(nil, "# The rehearsal's own.\nscaleUp: {settle: %s}\nupgrade: {settle: %s}\n"+
		"rules: {node-reboot: blocking}\n", o.quiet+cluster.PodStart, min(o.quiet, maxLastQuiet))
	separator := []byte("---\n")
	switch o.policy {
	case "", "default":
		return own, nil
	case "strict":
		strict, err := yaml.Marshal(rules.StrictPolicy())
		return slices.Concat(strict, separator, own), err
	}
	users, err := os.ReadFile(o.policy)
	if err == nil {
		users, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), users)
	}
	return slices.Concat(own, separator, users), err
}

// requiredRules are those that the acts are played for. A skip of one would prove nothing.
func (o *options) requiredRules(j *judge.Judge) (required []string) {
	for _, pair := range []struct{ act, rule string }{{actScaleUp, "scale-up"}, {actUpgrade, "node-reboot"}} {
		if o.plays(pair.act) && j.Policy.Rules[pair.rule] != rules.Off {
			required = append(required, pair.rule)
		}
	}
	return required
}

// replayCommand gives the judgement again, from within the artifact folder.
func (o *options) replayCommand(j *judge.Judge) string {
	words := []string{
		"upgrade-monitor", "check", recording.FileName,
		"--operator=" + o.operator, "--policy=" + policyFile, "--no-builtin-exceptions",
	}
	for _, path := range o.exceptions {
		words = append(words, "--exceptions="+path)
	}
	for _, rule := range o.requiredRules(j) {
		words = append(words, "--require="+rule)
	}
	return text.Redact(shellescape.QuoteCommand(words))
}
