package yamlfile

import "gopkg.in/yaml.v3"

const (
	maxDepth = 64
	// nodeCost is what a node counts for, in bytes, besides its text.
	nodeCost = 16

	tooDeep = "is nested too deeply, or an anchor contains itself: write the values out plainly"
)

// withinLimits walks the documents as a reader would, following aliases. The
// YAML library guards against their explosion only when it decodes into structs.
func (f *File) withinLimits(roots []*yaml.Node) bool {
	budget := maxBytes
	// aliasLine is that of the outermost alias being followed, or 0.
	var walk func(nodes []*yaml.Node, depth, aliasLine int) bool
	walk = func(nodes []*yaml.Node, depth, aliasLine int) bool {
		for _, node := range nodes {
			children, line := node.Content, aliasLine
			if line != 0 {
				budget -= nodeCost + len(node.Value)
			}
			if node.Kind == yaml.AliasNode {
				children = []*yaml.Node{node.Alias}
				if line == 0 {
					line = node.Line
				}
			}
			switch {
			case depth > maxDepth:
				f.fault(node.Line, tooDeep)
				return false
			case budget < 0:
				f.fault(line, "aliases expand to more than 10 MB: use fewer aliases within aliases")
				return false
			case !walk(children, depth+1, line):
				return false
			}
		}
		return true
	}
	return walk(roots, 0, 0)
}
