// Package apitest checks the KubeVirt preset against the API's own Go types and
// Kubernetes' own quantities. It holds only tests, and is a module of its own so
// that nobody who imports the library depends on Kubernetes.
package apitest
