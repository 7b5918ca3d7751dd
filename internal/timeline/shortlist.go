package timeline

import (
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// This file picks the few pods and nodes that are worth weighing as a finding's
// evidence, so that thousands of findings need not each look at thousands of them.

// group is the spans of things that are alike, each with its owner's position in the timeline.
type group struct {
	spans  []Span
	owners []int
	index  Index
}

// podGroup is the troubles of one kind in a namespace, or else on a node.
type podGroup struct {
	kind        recording.TroubleKind
	nonCritical bool
}

type place struct{ namespace, node string }

type shortlists struct {
	pods                          map[place]map[podGroup]*group
	controlPlane, workers, drains group
}

func (g *group) add(s Span, owner int) {
	g.spans, g.owners = append(g.spans, s), append(g.owners, owner)
}

// longest returns up to limit owners, whose spans overlap s the longest.
func (g *group) longest(s Span, limit int) []int {
	var owners []int
	for i := range g.indexed().byOverlap(s) {
		if !slices.Contains(owners, g.owners[i]) {
			owners = append(owners, g.owners[i])
		}
		if len(owners) == limit {
			break
		}
	}
	return owners
}

func (g *group) indexed() Index {
	if g.index.root == nil {
		g.index = NewIndex(g.spans)
	}
	return g.index
}

func (t *Timeline) lists() *shortlists {
	if t.shortlists != nil {
		return t.shortlists
	}
	l := &shortlists{pods: map[place]map[podGroup]*group{}}
	for i := range t.Pods {
		pod := &t.Pods[i]
		alike := podGroup{pod.Kind, pod.NonCritical}
		for _, at := range []place{{namespace: pod.Namespace}, {node: pod.Node}} {
			if l.pods[at] == nil {
				l.pods[at] = map[podGroup]*group{}
			}
			if l.pods[at][alike] == nil {
				l.pods[at][alike] = &group{}
			}
			l.pods[at][alike].add(pod.Span, i)
		}
	}
	for i, node := range t.Nodes {
		outages := &l.workers
		if node.ControlPlane {
			outages = &l.controlPlane
		}
		for _, outage := range node.Outages {
			outages.add(outage.Span, i)
		}
		for _, drain := range node.Drains {
			l.drains.add(drain, i)
		}
	}
	t.shortlists = l
	return l
}

// PodsTroubled returns, of each kind of trouble in each of the namespaces and on
// each of the nodes, up to limit that overlap s the longest. They are in order.
func (t *Timeline) PodsTroubled(s Span, limit int, namespaces, nodes []string) []*PodTrouble {
	var chosen []int
	choose := func(at place) {
		for _, g := range t.lists().pods[at] {
			chosen = append(chosen, g.longest(s, limit)...)
		}
	}
	for _, namespace := range namespaces {
		choose(place{namespace: namespace})
	}
	for _, node := range nodes {
		choose(place{node: node})
	}
	var pods []*PodTrouble
	for _, i := range distinctInOrder(chosen) {
		pods = append(pods, &t.Pods[i])
	}
	return pods
}

// NodesAway returns the named nodes, and of the control plane and of the workers up
// to limit whose outages overlap s the longest. They are sorted by name.
func (t *Timeline) NodesAway(s Span, limit int, named []string) []*Node {
	chosen := append(t.lists().controlPlane.longest(s, limit), t.lists().workers.longest(s, limit)...)
	for _, name := range named {
		i, found := slices.BinarySearchFunc(t.Nodes, name, func(n *Node, name string) int {
			return strings.Compare(n.Name, name)
		})
		if found {
			chosen = append(chosen, i)
		}
	}
	return t.nodesAt(chosen)
}

// NodesDraining returns up to limit nodes that were draining as s ended, and as
// many whose drains overlap it the longest. They are sorted by name.
func (t *Timeline) NodesDraining(s Span, limit int) []*Node {
	drains := &t.lists().drains
	return t.nodesAt(append(drains.longest(s, limit), drains.longest(Span{s.To, s.To}, limit)...))
}

func (t *Timeline) nodesAt(positions []int) []*Node {
	var nodes []*Node
	for _, i := range distinctInOrder(positions) {
		nodes = append(nodes, t.Nodes[i])
	}
	return nodes
}

func distinctInOrder(positions []int) []int {
	slices.Sort(positions)
	return slices.Compact(positions)
}
