// Package upstream holds package componentconfig to the loaders and validators of
// the newest Kubernetes. It is a module of its own because it imports them.
package upstream
