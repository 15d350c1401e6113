package cpuset_test

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"text/template"

	"go.yaml.in/yaml/v3"

	"github.com/safecfg/safecfg/cpuset"
)

func Example() {
	reserved := cpuset.MustParse("0,20")
	data, err := yaml.Marshal(map[string]cpuset.Set{
		"reserved": reserved,
		"isolated": cpuset.MustParse("0-39").Difference(reserved),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(data))
	// Output:
	// isolated: "1-19,21-39"
	// reserved: "0,20"
}

func ExampleParse() {
	fmt.Println(cpuset.Parse("4-7,^6"))
	_, err := cpuset.Parse("0,7-4")
	fmt.Println(err)
	// Output:
	// 4-5,7 <nil>
	// part "7-4" of CPU list "0,7-4" runs backwards; put the lower CPU first [invalid-value]
}

func ExampleList() {
	var spec struct {
		Reserved cpuset.List `json:"reserved"`
	}
	if err := json.Unmarshal([]byte(`{"reserved":"20,0"}`), &spec); err != nil {
		log.Fatal(err)
	}
	reserved, err := spec.Reserved.Parse()
	fmt.Println(spec.Reserved, reserved, err)
	// Output: 20,0 0,20 <nil>
}

func ExampleParseMask() {
	cpus, err := cpuset.ParseMask("00000001,00000003\n")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cpus, cpus.Mask())
	// Output: 0-1,32 1,00000003
}

func ExampleQuote() {
	config := template.Must(template.New("").Funcs(template.FuncMap{"quote": cpuset.Quote}).
		Parse("reservedSystemCPUs: {{ quote . }}\n"))
	if err := config.Execute(os.Stdout, cpuset.MustParse("0")); err != nil {
		log.Fatal(err)
	}
	// Output: reservedSystemCPUs: "0"
}

func ExampleTopology() {
	// On the machine itself, this is cpuset.ReadTopology(os.DirFS("/sys")).
	topology := cpuset.Topology{
		Online: cpuset.MustParse("0-3"),
		Cores:  []cpuset.Set{cpuset.MustParse("0,2"), cpuset.MustParse("1,3")},
	}
	fmt.Println(topology.Reserve(1))
	for _, problem := range topology.Check(cpuset.MustParse("0-1"), cpuset.Set{}) {
		fmt.Println(problem)
	}
	// Output:
	// 0,2 <nil>
	// reserved: the set cuts cores in two: it has 0-1 but not 2-3; take whole cores [split-core]
}
