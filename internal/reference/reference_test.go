package reference

import (
	"slices"
	"testing"
)

func TestReferencesAreReadAsTheKubeletReadsThem(t *testing.T) {
	for _, tc := range []struct {
		written, text string
		names         []string
	}{
		{"$$(A)", "$(A)", nil},
		{"$$$(A)$(B)", "$$(A)$(B)", []string{"A", "B"}},
		{"$A$", "$A$", nil},
		{"$($$", "$($", nil},
	} {
		if text, names := Text(tc.written), Names(tc.written); text != tc.text || !slices.Equal(names, tc.names) {
			t.Errorf("%q is %q with %q", tc.written, text, names)
		}
	}
}

func TestEveryShortTextComesBack(t *testing.T) {
	texts := []string{""}
	for i := 0; len(texts[i]) < 7; i++ {
		texts = append(texts, texts[i]+"$", texts[i]+"(", texts[i]+")", texts[i]+"a")
	}
	for _, want := range texts {
		if got, names := Text(Escape(want)), Names(Escape(want)); got != want || names != nil {
			t.Fatalf("%q came back as %q with %q", want, got, names)
		}
	}
}
