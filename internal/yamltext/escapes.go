package yamltext

import (
	"encoding/json"
	"strings"

	"github.com/safecfg/safecfg/internal/lazy"
	"github.com/safecfg/safecfg/internal/scalar"
)

var jsonString = lazy.Regexp(`"(?:[^"\\]|\\.)*"`)

// respellJSON rewrites the strings of valid JSON that have \/ or a surrogate
// pair, which the parser refuses. Each gets shorter, and is padded so that no
// position moves.
func respellJSON(text string) string {
	return jsonString().ReplaceAllStringFunc(text, func(written string) string {
		var value string
		if !strings.Contains(written, `\`) || json.Unmarshal([]byte(written), &value) != nil {
			return written
		}
		spelt := scalar.Quote(value)
		padding := len([]rune(written)) - len([]rune(spelt))
		if padding < 0 {
			return written
		}
		return spelt + strings.Repeat(" ", padding)
	})
}
