package platform

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/text"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/platform/kubevirtattr"
	"github.com/computekit/computekit/platform/libvirtattr"
	"github.com/computekit/computekit/platform/opennebulaattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

var table = map[string]Platform{
	"libvirt": {
		Rules: libvirtattr.Rules(), CPU: libvirtattr.CPU(),
		parse: libvirtattr.ParseXML, format: formatDomain, parseNode: nodeinfo.Parse,
		DecodeMemory: libvirtattr.DecodeMemory, EncodeMemory: libvirtattr.EncodeMemory,
	},
	"opennebula": {
		Rules: opennebulaattr.Rules(), CPU: opennebulaattr.CPU(),
		parse: parseJSONOrTemplate, format: opennebulaattr.Format, parseNode: opennebulaattr.ParseNode,
		DecodeMemory: opennebulaattr.DecodeMemory, EncodeMemory: opennebulaattr.EncodeMemory,
	},
	"proxmox": {
		Rules: proxmoxattr.Rules(), CPU: proxmoxattr.CPU(), parse: proxmoxattr.Parse, parseNode: proxmoxattr.ParseNode,
		DecodeMemory: proxmoxattr.DecodeMemory, EncodeMemory: proxmoxattr.EncodeMemory,
	},
	"kubevirt":        kubevirt(kubevirtattr.KubeVirt),
	"harvester":       kubevirt(kubevirtattr.Harvester),
	"foreman":         foreman(foremanattr.Generic),
	"foreman-vsphere": foreman(foremanattr.VSphere),
	"foreman-libvirt": foreman(foremanattr.Libvirt),
	"foreman-proxmox": foreman(foremanattr.Proxmox),
}

func kubevirt(f kubevirtattr.Flavor) Platform {
	return Platform{
		Rules: f.Rules(), CPU: f.CPU(), parse: kubevirtattr.Parse, parseNode: kubevirtattr.ParseNode,
		DecodeMemory: f.DecodeMemory, EncodeMemory: f.EncodeMemory,
	}
}

func foreman(f foremanattr.Flavor) Platform {
	return Platform{
		Rules: f.Rules(), CPU: f.CPU(), parseNode: noForemanNode,
		DecodeMemory: f.DecodeMemory, EncodeMemory: f.EncodeMemory,
	}
}

func noForemanNode([]byte) (nodeinfo.Info, error) {
	return nodeinfo.Info{}, errors.New("Foreman does not describe its hypervisors; ask one directly") //nolint:staticcheck // a name
}

func formatDomain(domain computeattr.Blob) (string, error) {
	text, err := libvirtattr.FormatXML(domain)
	return string(text), err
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

func formatJSON(doc computeattr.Blob) (string, error) {
	var out bytes.Buffer
	err := json.Indent(&out, []byte(doc.String()), "", "  ")
	return out.String(), err
}
