package release

import (
	"embed"
	"math"
	"strconv"
	"strings"
	"sync"
)

//go:embed data
var data embed.FS

type row struct {
	kind        Kind
	first, last int
}

var tables = map[Program]func() map[string][]row{
	APIServer: load(APIServer), ControllerManager: load(ControllerManager), Scheduler: load(Scheduler),
}

func load(p Program) func() map[string][]row {
	return sync.OnceValue(func() map[string][]row {
		text, _ := data.ReadFile("data/" + string(p) + ".txt")
		rows := map[string][]row{}
		for line := range strings.Lines(string(text)) {
			f := strings.Fields(line)
			from, to, _ := strings.Cut(f[2], "-")
			first, _ := strconv.Atoi(from)
			last, err := strconv.Atoi(to)
			if err != nil {
				last = math.MaxInt
			}
			rows[f[1]] = append(rows[f[1]], row{Kind(f[3]), first, last})
		}
		return rows
	})
}
