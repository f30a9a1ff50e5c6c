// Package apitest checks the KubeVirt preset against a real Kubernetes API server,
// KubeVirt's own Go types and Kubernetes' own quantities. Run it with make kubevirt.
// It holds only tests, and is a module of its own so that nobody who imports the
// library depends on Kubernetes.
package apitest
