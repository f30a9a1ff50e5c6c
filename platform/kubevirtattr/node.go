package kubevirtattr

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/internal/hosts"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// ParseNode reads a Kubernetes Node in JSON, with the labels that KubeVirt adds.
//
// The ID is the system UUID, or else the Node's uid or name. Totals are the capacity, not what is allocatable.
// The features and models are those that a VM can be scheduled by; without such labels, as on arm64, they stay
// unknown. So do sockets, cores, threads and NUMA cells, which no Node shows.
func ParseNode(data []byte) (nodeinfo.Info, error) {
	node, err := computeattr.Parse(data)
	if err != nil {
		return nodeinfo.Info{}, fmt.Errorf("reading a Node as JSON: %w", err)
	}
	d := document{node.Edit()}
	d.Fail(d.checkIsNode())
	labels := d.get("/metadata/labels", computeattr.Object)
	name := d.text("/metadata/name")
	arch := cmp.Or(d.text("/status/nodeInfo/architecture"), d.text("/metadata/labels/kubernetes.io~1arch"))
	info := nodeinfo.Info{
		ID:             cmp.Or(d.text("/status/nodeInfo/systemUUID"), d.text("/metadata/uid"), name),
		Name:           name,
		Arch:           cpu.NormalizeArch(arch),
		Model:          only(labelled(labels, "host-model-cpu", "true")),
		Vendor:         only(labelled(labels, "cpu-vendor", "true")),
		MemoryBytes:    vcpus.IfSet(d.bytes("/status/capacity/memory")),
		Features:       hosts.Features(labelled(labels, "cpu-feature", "true")),
		AbsentFeatures: hosts.Features(labelled(labels, "cpu-feature", "false")),
		Models:         hosts.UsableModels(labelled(labels, "cpu-model", "true")),
	}
	info.FeaturesComplete = info.Features != nil
	if logical, whole := d.cpus("/status/capacity/cpu").Int64(); whole {
		info.LogicalCPUs = vcpus.IfSet(int(logical))
	}
	if d.Err() != nil {
		return nodeinfo.Info{}, d.Err()
	}
	return info, nil
}

func (d document) checkIsNode() error {
	switch kind := d.text("/kind"); {
	case kind == "Status":
		return fmt.Errorf("the document is the API's error, not a Node: %.200q", d.text("/message"))
	case strings.HasSuffix(kind, "List"):
		return errors.New("the document is a list; give one Node at a time")
	case kind != "" && kind != "Node": // Go clients leave the kind out
		return fmt.Errorf("the document is a %.60q, not a Node", kind)
	case !d.has("/metadata/name") && !d.has("/metadata/labels") && !d.has("/status/capacity") && !d.has("/status/nodeInfo"):
		return errors.New("the document describes no Node: it has no name, labels, capacity or nodeInfo")
	}
	return nil
}

// labelled returns the NAMEs of the labels GROUP.node.kubevirt.io/NAME
// that have the value.
func labelled(labels computeattr.Value, group, value string) (names []string) {
	for key, label := range labels.Members() {
		if name, ok := strings.CutPrefix(key, group+".node.kubevirt.io/"); ok && name != "" && label.Text() == value {
			names = append(names, name)
		}
	}
	return names
}

// only leaves a fact unknown if stale labels give several answers.
func only(names []string) string {
	if len(names) != 1 {
		return ""
	}
	return names[0]
}
