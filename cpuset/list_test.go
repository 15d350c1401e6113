package cpuset

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	yamlin "go.yaml.in/yaml/v3"
	k8scpuset "k8s.io/utils/cpuset"
)

func TestAListKeepsItsSpelling(t *testing.T) {
	for _, text := range []string{`"0,20"`, `"20,0-0"`, `"3-1"`, `"x"`, `""`} {
		var list List
		if err := json.Unmarshal([]byte(text), &list); err != nil {
			t.Errorf("%s: %v", text, err)
		}
		for name, marshal := range map[string]func(any) ([]byte, error){"JSON": json.Marshal, "YAML": yamlin.Marshal} {
			if got, err := marshal(list); err != nil || strings.TrimSpace(string(got)) != text {
				t.Errorf("%s writes %s as %s, %v", name, text, got, err)
			}
		}
	}
}

func TestListPatternAdmitsWhatKubernetesReads(t *testing.T) {
	pattern := regexp.MustCompile(ListPattern)
	for _, tt := range spellings {
		if !pattern.MatchString(tt.want) {
			t.Errorf("%q does not match", tt.want)
		}
		if _, err := k8scpuset.Parse(tt.text); err != nil && pattern.MatchString(tt.text) {
			t.Errorf("%q matches, but Kubernetes says %v", tt.text, err)
		}
	}
	source, err := os.ReadFile("list.go")
	if err != nil || !strings.Contains(string(source), "validation:Pattern=`"+ListPattern+"`") {
		t.Errorf("the marker for controller-gen is not ListPattern: %v", err)
	}
}
