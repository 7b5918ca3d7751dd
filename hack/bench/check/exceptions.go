package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
)

const entries = 2000

// listShapes are the ways in which one operator's entries differ. Each has the entry's number in it.
var listShapes = []struct{ name, keys string }{
	{"a reason each", `reasons: [Reason%d_Failed]`},
	{"a glob each", `reasons: ["Re*n%d_*", Shared]`},
	{"a message each", `reasons: ["*"], message: "about Reason%d_"`},
}

// exceptions times lint and check with many entries for one operator, against a tenth as many.
// The run grows too, so that every entry is used.
func (b *bench) exceptions(table io.Writer) error {
	fmt.Fprintf(table, "%d entries for one operator\tTenth\tWhole\tGrowth\tTarget\t\n", entries)
	for i, shape := range listShapes {
		var commands []*command
		for _, size := range []int{entries / 10, entries} {
			path := filepath.Join(b.dir, fmt.Sprintf("entries-%d-%d", i, size))
			list, apart, together := path+".yaml", path+"-apart.jsonl", path+"-together.jsonl"
			if err := errors.Join(
				write(list, func(w io.Writer) { writeEntries(w, shape.keys, size) }),
				write(apart, func(w io.Writer) { writeOutages(w, size, 1) }),
				write(together, func(w io.Writer) { writeOutages(w, 1, size) }),
			); err != nil {
				return err
			}
			commands = append(commands,
				&command{name: "lint", input: list, args: []string{b.monitor, "exceptions", "lint", list}},
				b.check("check, an outage for each", apart, "--exceptions", list),
				b.check("check, one outage with every reason", together, "--exceptions", list))
		}
		if err := b.time(commands...); err != nil {
			return err
		}
		for k, whole := range commands[len(commands)/2:] {
			tenth := commands[k].cpu.Seconds()
			growth := whole.cpu.Seconds() / tenth
			fmt.Fprintf(table, "With %s: %s\t%.2f s\t%.2f s\t%.1fx CPU\tat most %dx\t%s\n", shape.name, whole.name,
				tenth, whole.cpu.Seconds(), growth, maxGrowth, verdict(growth <= maxGrowth))
		}
	}
	return nil
}

func writeEntries(w io.Writer, keys string, count int) {
	fmt.Fprintln(w, "exceptions:")
	for i := range count {
		fmt.Fprintf(w, "- {id: e%d, rule: available, operator: etcd, %s, maxDuration: 1h, byDesign: true, note: Why.}\n",
			i, fmt.Sprintf(keys, i))
	}
}

// writeOutages has outages of etcd that each go through some reasons, a second for each, and one that nothing excuses.
func writeOutages(w io.Writer, outages, reasons int) {
	s := script{w}
	s.begin(6)
	second := s.flaps(1)
	set := func(available bool, reason string) {
		second++
		s.event(second, `"type":"changed","operator":{"name":"etcd","payload":true,"degraded":{"status":"False"},`+
			`"available":{"status":%q,"reason":%q,"message":%q}}`, status(available), reason, "It is about "+reason)
	}
	set(true, "AsExpected")
	for i := range outages * reasons {
		set(false, fmt.Sprintf("Reason%d_Failed", i))
		if (i+1)%reasons == 0 {
			set(true, "AsExpected")
		}
	}
	set(false, "Unheard")
	set(true, "AsExpected")
}
