package libvirtattr

import (
	"errors"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/xmldoc"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// Parse reads one <domain> document of up to 16 MiB, as virsh dumpxml prints it
// or an editor saves it. libvirtxml drops the elements that it does not know.
func Parse(data []byte) (*libvirtxml.Domain, error) {
	var domain libvirtxml.Domain
	if err := xmldoc.Decode(data, "domain", &domain); err != nil {
		return nil, err
	}
	var written zeroProne
	if err := xmldoc.Decode(data, "domain", &written); err != nil {
		return nil, err
	}
	if err := written.check(); err != nil {
		return nil, err
	}
	return &domain, nil
}

// zeroProne holds the attributes for which libvirt refuses a zero, and which
// libvirtxml would read as absent, and a pin's vCPU, whose absence it would read as 0.
type zeroProne struct {
	VCPU struct {
		Current *uint   `xml:"current,attr"`
		CPUSet  *string `xml:"cpuset,attr"`
	} `xml:"vcpu"`
	CPU struct {
		Mode     *string `xml:"mode,attr"`
		Topology struct {
			Dies     *int `xml:"dies,attr"`
			Clusters *int `xml:"clusters,attr"`
		} `xml:"topology"`
	} `xml:"cpu"`
	Pins []struct {
		VCPU *uint `xml:"vcpu,attr"`
	} `xml:"cputune>vcpupin"`
}

func (z zeroProne) check() error {
	for _, pin := range z.Pins {
		if pin.VCPU == nil {
			return vcpus.Refuse(cpu.FieldPins, "<vcpupin> needs the attribute vcpu")
		}
	}
	return errors.Join(
		refuseZero(z.VCPU.Current, cpu.FieldOnline, "<vcpu current>: the minimum is 1"),
		refuseZero(z.VCPU.CPUSet, cpu.FieldAffinity, "<vcpu cpuset>: the CPU list is empty"),
		refuseZero(z.CPU.Mode, cpu.FieldModel, "<cpu mode> is empty; leave it out for custom"),
		refuseZero(z.CPU.Topology.Dies, cpu.FieldDies, "<topology dies>: the minimum is 1"),
		refuseZero(z.CPU.Topology.Clusters, cpu.FieldClusters, "<topology clusters>: the minimum is 1"),
	)
}

func refuseZero[T comparable](value *T, field cpu.Field, cause string) error {
	var zero T
	if value != nil && *value == zero {
		return vcpus.Refuse(field, "%s", cause)
	}
	return nil
}
