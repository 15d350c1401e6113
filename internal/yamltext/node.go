package yamltext

import "go.yaml.in/yaml/v3"

// IsFlow reports whether y is a collection in flow style.
func IsFlow(y *yaml.Node) bool { return y.Style&yaml.FlowStyle != 0 }

// IsCollection reports whether y is a mapping or a sequence.
func IsCollection(y *yaml.Node) bool {
	return y.Kind == yaml.MappingNode || y.Kind == yaml.SequenceNode
}

// IsBlockCollection reports whether y is a collection in block style.
func IsBlockCollection(y *yaml.Node) bool { return IsCollection(y) && !IsFlow(y) }

// IsBlockScalar reports whether y is a | or > block.
func IsBlockScalar(y *yaml.Node) bool { return y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// IsEmpty reports whether y is a value left out, as in "key:".
func IsEmpty(y *yaml.Node) bool {
	return y.Kind == yaml.ScalarNode && y.Value == "" && y.Style&^yaml.TaggedStyle == 0
}

// EntryCount returns how many items or pairs y holds.
func EntryCount(y *yaml.Node) int {
	if y.Kind == yaml.MappingNode {
		return len(y.Content) / 2
	}
	return len(y.Content)
}

// EntryAt returns y's i'th pair, or its i'th item and a nil key.
func EntryAt(y *yaml.Node, i int) (key, value *yaml.Node) {
	if y.Kind == yaml.MappingNode {
		return y.Content[2*i], y.Content[2*i+1]
	}
	return nil, y.Content[i]
}

// IsAbsent reports whether y has no text at all. The parser then places it at
// some token nearby.
func IsAbsent(y *yaml.Node) bool { return IsEmpty(y) && y.Anchor == "" && y.Style == 0 }

// LastLeaf returns the node whose text ends y's.
func LastLeaf(y *yaml.Node) *yaml.Node {
	for IsBlockCollection(y) {
		y = y.Content[len(y.Content)-1]
	}
	return y
}
