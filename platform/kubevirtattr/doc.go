// Package kubevirtattr plans and updates KubeVirt and Harvester virtual
// machines, with no Kubernetes dependency.
//
// Its documents are spec.template.spec of a VirtualMachine, which is also the
// spec of a VirtualMachineInstance, and [Parse] takes one out of either. Start from a [Flavor]: [Flavor.Rules] is the
// preset for planning, and [Flavor.UpdateRequest] turns a plan into a patch of
// the VirtualMachine.
//
// [Flavor.DecodeCPU] and [Flavor.EncodeCPU] convert to and from a [cpu.Spec],
// [Flavor.ApplyCPU] and [Flavor.EditRequest] update it, and [ParseNode] reads a Node.
//
// The package follows the source of KubeVirt and Harvester. It has not been run
// against a cluster.
package kubevirtattr
