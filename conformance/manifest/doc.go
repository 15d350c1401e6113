// Package manifest tests packages controlplane and manifest against the real kubeadm
// and the programs of the control plane, and times them beside their peers.
package manifest
