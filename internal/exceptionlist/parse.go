package exceptionlist

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/glob"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

// maxText bounds a note, a bug's URL and a message's expression, in bytes.
const maxText = 2000

// maxFaults is how many faults are listed before each further file gets only its first.
const maxFaults = 5000

// parser gathers the entries of several files, whose ids must all differ.
type parser struct {
	// addedRules may be named, besides the built-in rules.
	addedRules []string
	list       List
	ids        map[string]yamlfile.Position
	faults     yamlfile.Faults
}

func newParser() *parser { return &parser{ids: map[string]yamlfile.Position{}} }

func (p *parser) result() (List, error) {
	if len(p.faults) > 0 {
		return nil, p.faults
	}
	return p.list, nil
}

func (p *parser) file(file *yamlfile.File) {
	for _, document := range file.Documents {
		if document.IsList() {
			document.Faultf(`found a list: put the line "exceptions:" above the entries`)
			continue
		}
		yamlfile.Fields{"exceptions": func(entries yamlfile.Value) {
			for _, entry := range entries.List() {
				p.entry(entry.Unnamed())
			}
		}}.Read(document)
	}
	faults := file.Faults()
	if len(p.faults) >= maxFaults {
		faults = faults[:min(len(faults), 1)]
	}
	p.faults = append(p.faults, faults...)
}

func (p *parser) entry(v yamlfile.Value) {
	if v.Blank() {
		v.Faultf(`the entry is empty: fill it in, or remove its "-"`)
		return
	}
	var (
		e    Entry
		rule vocabulary.Rule
	)
	given := yamlfile.Fields{
		"id":            func(id yamlfile.Value) { e.ID, e.Position = p.id(id, v), id.Position() },
		"rule":          yamlfile.Into(&rule, p.parseRule),
		"operator":      yamlfile.Into(&e.Operator, vocabulary.Operator),
		"reasons":       someOf(&e.Reasons, glob.Parse),
		"bug":           yamlfile.Into(&e.Bug, ParseBug),
		"byDesign":      yamlfile.Into(&e.ByDesign, yamlfile.Bool),
		"note":          yamlfile.Into(&e.Note, parseNote),
		"message":       yamlfile.Into(&e.Message, parseMessage),
		"maxDuration":   yamlfile.Into(&e.MaxDuration, yamlfile.PositiveDuration),
		"maxTotal":      yamlfile.Into(&e.MaxTotal, yamlfile.PositiveDuration),
		"during":        yamlfile.Into(&e.During, parsePeriod),
		"persistent":    yamlfile.Into(&e.Persistent, yamlfile.Bool),
		"releases":      e.readReleases,
		"topologies":    someOf(&e.Topologies, vocabulary.Topology),
		"platforms":     someOf(&e.Platforms, vocabulary.Platform),
		"architectures": someOf(&e.Architectures, vocabulary.Architecture),
		"expires":       yamlfile.Into(&e.Expires, yamlfile.Date),
	}.Read(v)
	if given == nil {
		return
	}
	e.Rule = rule.Name
	for _, problem := range e.problems(rule, given) {
		if e.ID == "" {
			v.Faultf("the entry %s", problem)
		} else {
			v.Faultf("entry %q %s", e.ID, problem)
		}
	}
	p.list = append(p.list, e)
}

// problems lists what is wrong with the entry as a whole.
func (e *Entry) problems(rule vocabulary.Rule, given map[string]bool) []string {
	var problems []string
	for _, required := range []struct{ key, fix string }{
		{"id", "a unique name, such as ingress-unavailable"},
		{"rule", "the rule that it excuses, such as available"},
		{"operator", "the operator's name, such as ingress"},
		{"note", "one sentence on why"},
	} {
		if !given[required.key] {
			problems = append(problems, fmt.Sprintf("has no %s: add %s", required.key, required.fix))
		}
	}
	switch {
	case !given["bug"] && !e.ByDesign:
		problems = append(problems, `has neither bug nor byDesign: add "bug:" with the bug's URL, or "byDesign: true"`)
	case e.Bug != "" && e.ByDesign:
		problems = append(problems, "has both bug and byDesign: remove one")
	}
	switch {
	case rule.HasReasons && !given["reasons"]:
		problems = append(problems, `has no reasons: list those that it excuses, or write reasons: ["*"] for any`)
	case rule.NoReasons && len(e.Reasons) > 0 && !e.coversReason(""):
		problems = append(problems,
			fmt.Sprintf("has reasons, but findings of %s have none: remove them, or use message", rule.Name))
	}
	return problems
}

func (p *parser) id(v, entry yamlfile.Value) string {
	id, ok := yamlfile.As(v, parseID)
	if !ok {
		return ""
	}
	first, taken := p.ids[id]
	switch {
	case !taken:
		p.ids[id] = v.Position()
	case v.Position().Line < entry.Position().Line:
		// The id came through a merge key, so its own line is the other entry's.
		entry.Faultf("duplicate id %q, merged in from %s: give this entry its own", id, first)
	default:
		v.Faultf("duplicate id %q, first used at %s: rename or remove one", id, first)
	}
	return id
}

// someOf reads a list that must not be empty, which could mean all or none.
func someOf[S ~[]T, T any](target *S, parse func(string) (T, error)) func(yamlfile.Value) {
	return func(v yamlfile.Value) {
		if len(v.List()) == 0 {
			v.Faultf("is empty: give at least one value, or remove it")
		}
		*target = yamlfile.Each(v, parse)
	}
}

var idPattern = regexp.MustCompile(`^[\pL\pN][\pL\pN._:/-]*$`)

func parseID(s string) (string, error) {
	id := strings.TrimSpace(s)
	if len(id) > 200 || !idPattern.MatchString(id) {
		return "", fmt.Errorf("%s is not an id: use up to 200 letters, digits and hyphens, as in ingress-unavailable",
			yamlfile.Quote(s))
	}
	return id, nil
}

func (p *parser) parseRule(s string) (vocabulary.Rule, error) {
	name, err := vocabulary.OneOf("rule", s, vocabulary.RuleNames(p.addedRules...))
	if err != nil {
		return vocabulary.Rule{}, fmt.Errorf("%w (for a rule of a policy file's, pass --policy)", err)
	}
	rule := vocabulary.RuleNamed(name)
	if rule.WholeRun {
		return vocabulary.Rule{}, fmt.Errorf("%q is about the whole run and cannot be excused: remove the entry, "+
			"and set the rule's level in a policy file", rule.Name)
	}
	return rule, err
}

func parsePeriod(s string) (Period, error) {
	name, err := vocabulary.OneOf("period", s, []string{string(DuringUpgrade)})
	return Period(name), err
}

// ParseBug checks the address of a bug.
func ParseBug(s string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(s))
	switch {
	case err != nil || len(s) > maxText || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http") ||
		strings.ContainsAny(strings.TrimSpace(s), ` "<>`) || text.Printable(s) != s:
		return "", fmt.Errorf("%s is not a URL: give one whole address, "+
			"as in https://issues.redhat.com/browse/OCPBUGS-25739", yamlfile.Quote(s))
	case u.User != nil:
		return "", fmt.Errorf("%s has a user name or password, which reports would show: remove it", yamlfile.Quote(s))
	}
	return strings.TrimSpace(s), nil
}

func parseNote(s string) (string, error) {
	note := text.Line(s, maxText)
	if note == "" {
		return "", errors.New("is empty: write one sentence on why")
	}
	return note, nil
}

func parseMessage(s string) (*regexp.Regexp, error) {
	// A block scalar ends in a newline that nobody meant to match.
	s = strings.TrimRight(s, "\n")
	switch {
	case s == "":
		return nil, errors.New("is empty: give a regular expression, or remove it to allow any message")
	case len(s) > maxText:
		return nil, fmt.Errorf("%s is longer than %d bytes: match a telling part of the message",
			yamlfile.Quote(s), maxText)
	}
	pattern, err := regexp.Compile(s)
	if syntaxErr, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf(`%s is not a regular expression (%s): `+
			`put \ before punctuation that stands for itself, and write .* for any text`,
			yamlfile.Quote(s), syntaxErr.Code)
	}
	return pattern, err
}
