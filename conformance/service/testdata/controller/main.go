// Controller is a second program that reconciles a Service with default settings.
// It reads the live Service as JSON, and writes it back if Mutate changed it. Its
// argument is the name of an annotation to set.
package main

import (
	"encoding/json"
	"log"
	"os"

	corev1 "k8s.io/api/core/v1"

	"github.com/safecfg/safecfg/service"
)

func main() {
	var live corev1.Service
	if err := json.NewDecoder(os.Stdin).Decode(&live); err != nil {
		log.Fatal(err)
	}
	desired, _, err := service.LoadBalancer{
		Meta:   service.Meta{Name: live.Name, Annotations: map[string]string{os.Args[1]: "true"}},
		Ports:  []service.ExposedPort{{Name: "metrics", Port: 9090}},
		Access: service.Unmanaged(),
	}.Build()
	if err != nil {
		log.Fatal(err)
	}
	desired.Finalizers = []string{"example.com/monitor"}
	changes, err := service.Mutate(&live, desired)
	if err == nil && len(changes) > 0 {
		err = json.NewEncoder(os.Stdout).Encode(live)
	}
	if err != nil {
		log.Fatal(err)
	}
}
