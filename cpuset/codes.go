package cpuset

import (
	"strconv"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/problem"
)

// The codes of this package. Text that is no list or mask at all gives
// [safecfg.ErrInvalidValue], and a CPU past [MaxCPU] gives [safecfg.ErrLimit].
const (
	ErrAmbiguous   safecfg.Code = "ambiguous-cpu-list" // programs disagree on the list, or it depends on the machine
	ErrTooFewCores safecfg.Code = "too-few-cores"      // more cores were asked for than there are
	ErrEmpty       safecfg.Code = "empty-cpu-list"     // no CPU is left, which readers take for no limit
	ErrOverlap     safecfg.Code = "cpu-overlap"        // a CPU is both reserved and isolated
	ErrOffline     safecfg.Code = "cpu-offline"        // a CPU is offline, or the machine has no such CPU
	ErrSplitCore   safecfg.Code = "split-core"         // a set holds only some threads of a core
)

func invalid(cause, remedy string) safecfg.Problem {
	return problem.New(safecfg.ErrInvalidValue, "", cause, remedy)
}

const limitRemedy = "use CPU numbers up to 65535"

func pastLimit(what string) safecfg.Problem {
	return problem.New(safecfg.ErrLimit, "", what+" is past the limit", limitRemedy)
}

// excerpt quotes text for a message, cut short if it is long.
func excerpt(text string) string {
	const most = 48
	if len(text) > most {
		return strconv.Quote(text[:most]) + "..."
	}
	return strconv.Quote(text)
}
