package rig

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/safecfg/safecfg/manifest"
	"github.com/safecfg/safecfg/manifest/kubeadm"
)

// Must ends the test if there is an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// ParsePod parses a manifest, or ends the test.
func ParsePod(tb testing.TB, text string) *manifest.File {
	tb.Helper()
	f, err := manifest.Parse([]byte(text))
	Must(tb, err)
	return f
}

// ParseConfig parses a kubeadm configuration, or ends the test.
func ParseConfig(tb testing.TB, text string) *kubeadm.File {
	tb.Helper()
	f, err := kubeadm.Parse([]byte(text))
	Must(tb, err)
	return f
}

// Text returns a file with its edits, or ends the test.
func Text(tb testing.TB, f interface{ Bytes() ([]byte, error) }) string {
	tb.Helper()
	data, err := f.Bytes()
	Must(tb, err)
	return string(data)
}

// WantSame fails the test unless what we wrote is what kubeadm did.
func WantSame(tb testing.TB, kubeadms, ours string) {
	tb.Helper()
	if diff := cmp.Diff(kubeadms, ours); diff != "" {
		tb.Errorf("(-kubeadm +ours)\n%s", diff)
	}
}
