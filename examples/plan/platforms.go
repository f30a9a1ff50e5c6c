package main

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/text"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/platform/kubevirtattr"
	"github.com/computekit/computekit/platform/opennebulaattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

type platform struct {
	rules computeattr.Rules
	parse func([]byte) (computeattr.Blob, error)
}

// platforms lacks libvirt, whose documents are XML and which has no preset.
var platforms = map[string]platform{
	"":                {parse: computeattr.Parse},
	"foreman":         {foremanattr.Generic.Rules(), computeattr.Parse},
	"foreman-vsphere": {foremanattr.VSphere.Rules(), computeattr.Parse},
	"foreman-libvirt": {foremanattr.Libvirt.Rules(), computeattr.Parse},
	"foreman-proxmox": {foremanattr.Proxmox.Rules(), computeattr.Parse},
	"proxmox":         {proxmoxattr.Rules(), proxmoxattr.Parse},
	"opennebula":      {opennebulaattr.Rules(), parseJSONOrTemplate},
	"kubevirt":        {kubevirtattr.KubeVirt.Rules(), computeattr.Parse},
	"harvester":       {kubevirtattr.Harvester.Rules(), computeattr.Parse},
}

func platformNames() string {
	return strings.Join(slices.Sorted(maps.Keys(platforms))[1:], ", ")
}

// parseJSONOrTemplate also takes OpenNebula's own forms, neither of which can
// start with a brace.
func parseJSONOrTemplate(data []byte) (computeattr.Blob, error) {
	decoded, err := text.Decode(data)
	if err != nil {
		return computeattr.Blob{}, err
	}
	if blob, err := computeattr.Parse(decoded); err == nil || bytes.HasPrefix(bytes.TrimSpace(decoded), []byte("{")) {
		return blob, err
	}
	return opennebulaattr.Parse(decoded)
}
