package rules

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

// LoadPolicy returns the policy called "default" (or "") or "strict", or else
// the default policy with what the file at that path overrides. It applies the
// added rules too. The error for a faulty file lists every fault, one a line.
func LoadPolicy(nameOrPath string, added ...Rule) (Policy, error) {
	p := DefaultPolicy()
	if nameOrPath == "strict" {
		p = StrictPolicy()
	}
	for _, rule := range added {
		if err := p.add(rule); err != nil {
			return Policy{}, err
		}
	}
	if slices.Contains([]string{"", "default", "strict"}, nameOrPath) {
		return p, nil
	}
	if _, err := os.Stat(nameOrPath); errors.Is(err, fs.ErrNotExist) {
		fix := `give a policy file, "default" or "strict"`
		if name := vocabulary.Nearest(nameOrPath, []string{"default", "strict"}); name != "" {
			fix = fmt.Sprintf("did you mean %q?", name)
		}
		return Policy{}, fmt.Errorf("%s: no such file or built-in policy: %s", yamlfile.Position{File: nameOrPath}, fix)
	}
	file := yamlfile.Read(nameOrPath)
	// Levels come last, since they may name a rule that is defined further down.
	var levels []yamlfile.Value
	keys := p.fileKeys()
	keys["rules"] = func(v yamlfile.Value) { levels = append(levels, v) }
	for _, document := range file.Documents {
		keys.Read(document)
	}
	for _, v := range levels {
		p.readLevels(v)
	}
	if faults := file.Faults(); len(faults) > 0 {
		return Policy{}, faults
	}
	return p, nil
}

// fileKeys reads a policy file into p. Maps merge with what p holds; lists replace it.
func (p *Policy) fileKeys() yamlfile.Fields {
	section := func(fields yamlfile.Fields) func(yamlfile.Value) {
		return func(v yamlfile.Value) { fields.Read(v) }
	}
	return yamlfile.Fields{
		"timeLimit": section(yamlfile.Fields{
			"default":   yamlfile.Into(&p.TimeLimit.Default, yamlfile.PositiveDuration),
			"operators": limitsInto(p.TimeLimit.Operators, vocabulary.Operator),
			"maxNodes":  yamlfile.Into(&p.TimeLimit.MaxNodes, yamlfile.AtLeast(1)),
		}),
		"scaleUp": section(yamlfile.Fields{
			"settle": yamlfile.Into(&p.ScaleUp.Settle, yamlfile.Duration),
			"max":    yamlfile.Into(&p.ScaleUp.Max, yamlfile.PositiveDuration),
		}),
		"upgrade": section(yamlfile.Fields{
			"settle":       yamlfile.Into(&p.Upgrade.Settle, yamlfile.Duration),
			"rolloutQuiet": yamlfile.Into(&p.Upgrade.RolloutQuiet, yamlfile.Duration),
			"stalledDrain": yamlfile.Into(&p.Upgrade.StalledDrain, yamlfile.PositiveDuration),
		}),
		"announcesUpgrade": section(yamlfile.Fields{
			"after": yamlfile.Into(&p.AnnouncesUpgrade.After, yamlfile.Duration),
		}),
		"degradedFlapping": section(yamlfile.Fields{
			"count":  yamlfile.Into(&p.DegradedFlapping.Count, yamlfile.AtLeast(2)),
			"within": yamlfile.Into(&p.DegradedFlapping.Within, yamlfile.PositiveDuration),
		}),
		"crashLoop": section(yamlfile.Fields{
			"after":      yamlfile.Into(&p.CrashLoop.After, yamlfile.Duration),
			"nodeSettle": yamlfile.Into(&p.CrashLoop.NodeSettle, yamlfile.Duration),
		}),
		"upgradeTime": section(yamlfile.Fields{
			"default":  yamlfile.Into(&p.UpgradeTime.Default, yamlfile.PositiveDuration),
			"clusters": limitsInto(p.UpgradeTime.Clusters, parseClusterTrait),
		}),
		"nodeUpdate": section(yamlfile.Fields{
			"node": yamlfile.Into(&p.NodeUpdate.Node, yamlfile.PositiveDuration),
			"pool": yamlfile.Into(&p.NodeUpdate.Pool, yamlfile.PositiveDuration),
		}),
		"probes":         p.readProbes,
		"stages":         p.readStages,
		"topologies":     p.readTopologies,
		"conditionRules": p.readConditionRules,
	}
}

// limitsInto reads a map from names to durations.
func limitsInto(limits map[string]time.Duration, parseName func(string) (string, error)) func(yamlfile.Value) {
	return func(v yamlfile.Value) {
		for _, pair := range v.Pairs() {
			name, _ := yamlfile.As(pair.Key, parseName)
			limits[name], _ = yamlfile.As(pair.Value, yamlfile.PositiveDuration)
		}
	}
}

func parseClusterTrait(s string) (string, error) {
	parsers := []func(string) (string, error){vocabulary.Architecture, vocabulary.Topology, vocabulary.Platform}
	for _, parse := range parsers {
		if name, err := parse(s); err == nil {
			return name, nil
		}
	}
	return "", fmt.Errorf("%s is no architecture, topology or platform: write one such as s390x, SingleReplica or AWS",
		yamlfile.Quote(s))
}

func (p *Policy) readLevels(v yamlfile.Value) {
	var names []string
	for _, rule := range slices.Concat(Builtin(), p.added) {
		names = append(names, rule.Name)
	}
	for _, pair := range v.Pairs() {
		name, _ := yamlfile.As(pair.Key, func(s string) (string, error) { return vocabulary.OneOf("rule", s, names) })
		p.Rules[name], _ = yamlfile.As(pair.Value, parseLevel)
	}
}

func (p *Policy) readTopologies(v yamlfile.Value) {
	// Read as an empty list, a forgotten value would switch two rules off.
	if v.Blank() {
		v.Faultf("has no value: list the topologies to enforce, write [] for none, or remove it")
	}
	p.Topologies = yamlfile.Each(v, vocabulary.Topology)
}

func (p *Policy) readStages(v yamlfile.Value) {
	p.Stages = nil
	stageOf := map[string]int{}
	for i, stage := range v.List() {
		if len(stage.List()) == 0 {
			stage.Faultf("stage %d is empty: name its operators, or remove it", i+1)
		}
		var operators []string
		for _, item := range stage.List() {
			operator, ok := yamlfile.As(item, parseStageMember)
			if !ok {
				continue
			}
			if first, twice := stageOf[operator]; twice {
				item.Faultf("%s is already in stage %d: name it once", yamlfile.Quote(operator), first)
				continue
			}
			stageOf[operator] = i + 1
			operators = append(operators, operator)
		}
		p.Stages = append(p.Stages, operators)
	}
	if _, ok := stageOf["*"]; !ok {
		v.Faultf(`no stage has "*": add it where the operators that are not named are updated`)
	}
}

func parseStageMember(s string) (string, error) {
	if s == "*" {
		return s, nil
	}
	return vocabulary.Operator(s)
}

func parseLevel(s string) (Level, error) {
	// YAML 1.1 tools read off as a boolean, and write it back as false.
	if strings.EqualFold(s, "false") {
		return Off, nil
	}
	level, err := vocabulary.OneOf("level", s, []string{string(Blocking), string(Informing), string(Off)})
	return Level(level), err
}
