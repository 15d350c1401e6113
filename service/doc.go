// Package service builds, validates and reconciles Kubernetes Services. What the
// API server would refuse does not compile, or is refused offline.
//
// [ClusterIP], [Headless], [NodePort], [LoadBalancer] and [ExternalName] each have
// only the fields that are legal for them. [Dynamic] is for a type that is chosen
// at run time.
//
//	desired, warnings, err := service.LoadBalancer{
//		Meta:     service.Meta{Name: "api", Namespace: "prod"},
//		Selector: map[string]string{"app": "api"},
//		Ports:    []service.ExposedPort{{Port: 6443}},
//		Access:   service.Only(ranges...), // from ParseRanges
//	}.Build()
//
// An installer writes the result with [Marshal]. An operator calls [Mutate], which
// keeps what others set and changes nothing when nothing differs:
//
//	_, err = controllerutil.CreateOrUpdate(ctx, client, live, func() error {
//		_, err := service.Mutate(live, desired)
//		return err // may be ErrNeedsRecreate or ErrConflict
//	})
//
// Several programs can share a Service: each one's part is listed under its name in
// [RecordAnnotation]. A [Mutator] names the owner, allows a code and gives warnings.
//
// [Validate], [ValidateUpdate] and [CheckFile] give the server's verdict on a
// Service from anywhere, and a [Validator] gives that of one cluster and release.
//
// # Allow-lists
//
// In Kubernetes an empty allow-list admits everyone, and so does an IP family
// that has no range. [Only] rules out both at the load balancer's address. Ranges
// never cover node ports: firewall those, or close them with NoNodePorts.
package service
