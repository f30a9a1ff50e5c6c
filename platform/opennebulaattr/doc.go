// Package opennebulaattr plans and updates OpenNebula KVM virtual machines.
//
// Its documents are templates as JSON objects. [Parse] reads one from template
// text or from the XML that the API answers with, and [Format] and [FormatXML]
// write one. [Rules] is the preset for planning, and [UpdateRequest] turns a
// plan into the templates for one.vm.resize and one.vm.updateconf.
//
// [DecodeCPU] and [EncodeCPU] convert to and from a [cpu.Spec], [ApplyCPU] and
// [EditRequest] update it, and [ParseNode] reads a host.
//
// The package is tested against the recorded answers of a real oned 7.4.0.
package opennebulaattr
