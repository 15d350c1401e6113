package componentconfig_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/safecfg/safecfg/componentconfig"
	"github.com/safecfg/safecfg/cpuset"
)

func Example() {
	f, err := componentconfig.New(componentconfig.Kubelet)
	if err != nil {
		log.Fatal(err)
	}
	err = errors.Join(
		f.SetCPU(componentconfig.CPU{Policy: "static", Reserved: cpuset.MustParse("0,20")}),
		f.Set("shutdownGracePeriod", 90*time.Second),
		f.Set("evictionHard.memory.available", "500Mi"),
	)
	if err != nil {
		log.Fatal(err)
	}
	data, err := f.Bytes()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(data))
	fmt.Println(f.Set("reservedCpus", "0"))
	// Output:
	// apiVersion: kubelet.config.k8s.io/v1beta1
	// kind: KubeletConfiguration
	// cpuManagerPolicy: static
	// reservedSystemCPUs: "0,20"
	// shutdownGracePeriod: "1m30s"
	// evictionHard:
	//   memory.available: "500Mi"
	// reservedCpus: there is no such field; did you mean reservedSystemCPUs? [unknown-field]
}

// An operator keeps the file in a Secret. Its key is made once.
func ExampleFile_Encrypt() {
	reconcile := func(stored []byte) ([]byte, error) {
		f, err := componentconfig.Parse(stored)
		if len(stored) == 0 {
			f, err = componentconfig.New(componentconfig.Encryption)
		}
		if err := errors.Join(err, f.Encrypt(componentconfig.Secretbox, "key-1", nil, "secrets")); err != nil {
			return nil, err
		}
		return f.Bytes()
	}
	first, err := reconcile(nil)
	if err != nil {
		log.Fatal(err)
	}
	second, err := reconcile(first)
	fmt.Println(string(first) == string(second), err)
	// Output: true <nil>
}

func ExampleFile_RotateKey() {
	f, err := componentconfig.Parse([]byte(`apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources:
- resources: [secrets]
  providers:
  - aescbc:
      keys:
      - name: spring
        secret: eHh4eHh4eHh4eHh4eHh4eA==
`))
	if err != nil {
		log.Fatal(err)
	}
	if err := f.RotateKey("autumn", nil); err != nil {
		log.Fatal(err)
	}
	fmt.Println(f.Changes())

	if err := f.RemoveKey("spring"); err != nil {
		log.Fatal(err)
	}
	_, err = f.Bytes()
	fmt.Println(errors.Is(err, componentconfig.ErrStrandedData))
	// Output:
	// [+ resources[0].providers[0].aescbc.keys[autumn]: {name: autumn, secret: <redacted>}]
	// true
}
