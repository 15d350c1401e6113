package service

import (
	"runtime/debug"
	"testing"
)

func TestTheDefaultOwnerOutlastsAnUpgrade(t *testing.T) {
	fromFiles := &debug.BuildInfo{Path: "command-line-arguments", Deps: []*debug.Module{
		{Path: "example.com/library", Version: "v1.0.0"}, {Path: "example.com/op/v2", Version: "(devel)"},
	}}
	for _, tt := range []struct {
		info       *debug.BuildInfo
		file, want string
	}{
		{&debug.BuildInfo{Path: "example.com/op/cmd/a"}, "manager", "example.com/op/cmd/a"},
		{&debug.BuildInfo{Path: "example.com/op/v3/cmd/a"}, "a-3.1", "example.com/op/cmd/a"},
		{&debug.BuildInfo{Path: "example.com/op/v3"}, "op", "example.com/op"},
		{fromFiles, "manager", "example.com/op/manager"},
		{nil, "operator-v1.2.3-linux", "operator"},
		{nil, "operator.exe", "operator"},
	} {
		if got := programName(tt.info, tt.file); got != tt.want {
			t.Errorf("got %s, want %s", got, tt.want)
		}
	}
}
