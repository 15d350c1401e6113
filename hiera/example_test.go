package hiera_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/netip"
	"os"
	"path/filepath"

	"github.com/safecfg/safecfg/cpuset"
	"github.com/safecfg/safecfg/hiera"
)

func ExampleEdit() {
	dir, err := os.MkdirTemp("", "hieradata")
	if err != nil {
		log.Fatal(err)
	}
	path := filepath.Join(dir, "controller-0.yaml")

	for range 2 {
		changes, err := hiera.Edit(context.Background(), path, func(f *hiera.File) error {
			if err := f.Set("platform::cpus", cpuset.MustParse("0,20")); err != nil {
				return err
			}
			return f.Set("platform::db.password", "@x: y #z")
		})
		fmt.Println(changes, err)
	}
	_ = os.RemoveAll(dir)
	// Output:
	// [+ platform::cpus: 0,20 + platform::db.password: <redacted>] <nil>
	// [] <nil>
}

func ExampleMarshal() {
	data, err := hiera.Marshal(map[string]any{
		"platform::cpus":     cpuset.MustParse("0,20"),
		"platform::loopback": netip.IPv6Loopback(),
		"apache::log_format": "%h %{User-Agent}i",
		"motd::host":         hiera.Interpolated("%{facts.networking.fqdn}"),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(data))
	// Output:
	// apache::log_format: "%h %{literal('%')}{User-Agent}i"
	// motd::host: "%{facts.networking.fqdn}"
	// platform::cpus: "0,20"
	// platform::loopback: "::1"
}

func ExampleFile_SetClass() {
	type params struct {
		CPUs    cpuset.Set `hiera:"k8s_cpuset"`
		Version string     `hiera:"version"`
		MaxPods int        `hiera:"max_pods,omitempty"`
	}
	f := hiera.New()
	if err := f.SetClass("platform::kubernetes::params", params{CPUs: cpuset.MustParse("0,20"), Version: "1.30"}); err != nil {
		log.Fatal(err)
	}
	data, err := f.Bytes()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(data))
	// Output:
	// platform::kubernetes::params::k8s_cpuset: "0,20"
	// platform::kubernetes::params::version: "1.30"
}

func ExampleFile_SetLookupOptions() {
	f := hiera.New()
	if err := f.SetLookupOptions("profile::users", hiera.LookupOptions{Merge: hiera.MergeDeep, MergeHashArrays: true}); err != nil {
		log.Fatal(err)
	}
	data, err := f.Bytes()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(data))
	// Output:
	// lookup_options:
	//   profile::users:
	//     merge:
	//       strategy: deep
	//       merge_hash_arrays: true
}

func ExampleFile_Repair() {
	f, err := hiera.Parse([]byte("platform::cpus: 0,20\nplatform::port: 8080\n"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.Get("platform::cpus"))
	for _, p := range f.Check() {
		fmt.Println(p.Position(), p.Code)
	}

	if err := f.Repair(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.Get("platform::cpus"))
	fmt.Print(f.Diff())
	// Output:
	// 16 <nil>
	// 1:17 retyped-scalar
	// 0,20 <nil>
	// --- file
	// +++ file
	// @@ -1 +1 @@
	// -platform::cpus: 0,20
	// +platform::cpus: "0,20"
}

func ExampleKey() {
	key := hiera.Key("profile::hosts", "db.example.com", "port")
	f := hiera.New()
	if err := f.Set(key, 5432); err != nil {
		log.Fatal(err)
	}
	data, err := f.Bytes()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(key)
	fmt.Print(string(data))
	// Output:
	// profile::hosts."db.example.com".port
	// profile::hosts:
	//   db.example.com:
	//     port: 5432
}

func ExampleHierarchy() {
	h, err := hiera.LoadHierarchy("testdata/production/hiera.yaml", hiera.Options{
		Variables: map[string]any{"trusted": map[string]string{"certname": "controller-0"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	answer, err := h.Lookup("platform::cpus")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Value, "from the level", answer.Sources[0].Level)

	_, err = h.Edit(context.Background(), "Common", func(f *hiera.File) error {
		return f.Set("platform::cpus", cpuset.MustParse("0,20"))
	})
	fmt.Println(errors.Is(err, hiera.ErrHiddenValue))
	// Output:
	// 0-3 from the level Nodes
	// true
}
