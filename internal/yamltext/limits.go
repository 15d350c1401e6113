package yamltext

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/safecfg/safecfg"
)

const (
	// MaxSize is the size in bytes of the largest file.
	MaxSize = 128 << 20

	// MaxDepth is how deeply collections may nest, through aliases too.
	MaxDepth = 200

	// MaxValues is how many keys and values a file may hold. Each takes the parser
	// some 600 bytes.
	MaxValues = 4_000_000

	// Aliases may add MaxSize bytes to a file, each value counting as its text
	// and this much more.
	nodeWeight = 64

	tooDeep = "collections nest more than 200 levels deep"
)

// CheckCount refuses a text with too many keys and values. It estimates them without
// parsing, by the marks that stand between them. Those in strings and comments count too.
func (f File) CheckCount() error {
	if len(f.Text) <= MaxValues {
		return nil
	}
	count := 0
	for mark, values := range map[string]int{",": 1, "[": 1, "{": 1, "- ": 1, "-\n": 1, "-\r": 1, "? ": 2, ": ": 2, ":\n": 2, ":\r": 2, `":`: 2, `": `: -2} {
		count += values * strings.Count(f.Text, mark)
	}
	if count <= MaxValues {
		return nil
	}
	return f.problem(safecfg.ErrLimit, "the file has more than 4 million keys and values, counted by its dashes, colons, commas and brackets", "split it")
}

// extent is the size of a node with its aliases expanded.
type extent struct{ weight, height int }

type limiter struct {
	file     File
	anchors  map[*yaml.Node]extent // those that are complete
	expanded int
}

// checkLimits refuses a file that a reader could not expand, without expanding it.
func (f File) checkLimits(roots []*yaml.Node) error {
	l := limiter{file: f, anchors: map[*yaml.Node]extent{}}
	for _, root := range roots {
		if _, err := l.measure(root, 0); err != nil {
			return err
		}
	}
	return nil
}

func (l *limiter) measure(y *yaml.Node, depth int) (extent, error) {
	e := extent{weight: nodeWeight + len(y.Value)}
	if y.Kind == yaml.AliasNode {
		var complete bool
		if e, complete = l.anchors[y.Alias]; !complete {
			return e, l.refuse(y, "an alias stands inside its own anchor", "break the cycle")
		}
		if l.expanded += e.weight; l.expanded > MaxSize {
			return e, l.refuse(y, fmt.Sprintf("aliases expand to more than %d MiB", MaxSize>>20), "use fewer aliases of aliases")
		}
	} else if IsCollection(y) {
		e.height = 1
	}
	if depth+e.height > MaxDepth {
		return e, l.refuse(y, tooDeep, "flatten it")
	}
	for _, child := range y.Content {
		c, err := l.measure(child, depth+1)
		if err != nil {
			return e, err
		}
		e = extent{e.weight + c.weight, max(e.height, c.height+1)}
	}
	if y.Anchor != "" {
		l.anchors[y] = e
	}
	return e, nil
}

func (l *limiter) refuse(y *yaml.Node, message, remedy string) error {
	p := l.file.problem(safecfg.ErrLimit, message, remedy)
	p.Line, p.Column = y.Line, y.Column
	return p
}
