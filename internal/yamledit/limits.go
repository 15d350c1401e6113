package yamledit

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/safecfg/safecfg"
)

const (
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

func (d *Doc) tooLarge(is string) error {
	return d.problem(safecfg.ErrLimit, fmt.Sprintf("the file %s larger than %d MiB", is, MaxSize>>20), "split it")
}

// hasTooManyValues estimates the keys and values in text without parsing it, by the
// marks that stand between them. Those in strings and comments count too.
func hasTooManyValues(text string) bool {
	if len(text) <= MaxValues {
		return false
	}
	count := 0
	for mark, values := range map[string]int{",": 1, "[": 1, "{": 1, "- ": 1, "-\n": 1, "-\r": 1, "? ": 2, ": ": 2, ":\n": 2, ":\r": 2, `":`: 2, `": `: -2} {
		count += values * strings.Count(text, mark)
	}
	return count > MaxValues
}

func (d *Doc) tooManyValues() error {
	return d.problem(safecfg.ErrLimit, "the file has more than 4 million keys and values, counted by its dashes, colons, commas and brackets", "split it")
}

// extent is the size of a node with its aliases expanded.
type extent struct{ weight, height int }

type limiter struct {
	doc      *Doc
	anchors  map[*yaml.Node]extent // those that are complete
	expanded int
}

// checkLimits refuses a file that a reader could not expand, without expanding it.
func (d *Doc) checkLimits() error {
	l := limiter{doc: d, anchors: map[*yaml.Node]extent{}}
	for _, root := range d.parsed {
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
	} else if isCollection(y) {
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
	p := l.doc.problem(safecfg.ErrLimit, message, remedy)
	p.Line, p.Column = y.Line, y.Column
	return p
}
