// Package kubevirtattr plans and updates KubeVirt and Harvester virtual
// machines, with no Kubernetes dependency.
//
// A document is spec.template.spec of a VirtualMachine, and [Parse] takes it out
// of the API's answer. Start from a [Flavor]: [Flavor.Rules] is the preset for
// planning, and [Flavor.UpdateRequest] turns a plan into a patch.
//
// [Flavor.DecodeCPU] and [Flavor.EncodeCPU] convert to and from a [cpu.Spec],
// [Flavor.ApplyCPU] and [Flavor.EditRequest] update it, and [ParseNode] reads a Node.
package kubevirtattr
