package libvirtattr

import (
	"errors"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/vcpus"
	"github.com/computekit/computekit/internal/xmldoc"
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
// libvirtxml would read as absent.
type zeroProne struct {
	VCPU struct {
		Current *uint   `xml:"current,attr"`
		CPUSet  *string `xml:"cpuset,attr"`
	} `xml:"vcpu"`
	Topology struct {
		Dies     *int `xml:"dies,attr"`
		Clusters *int `xml:"clusters,attr"`
	} `xml:"cpu>topology"`
}

func (z zeroProne) check() error {
	return errors.Join(
		refuseZero(z.VCPU.Current, cpu.FieldOnline, "<vcpu current>: the minimum is 1"),
		refuseZero(z.VCPU.CPUSet, cpu.FieldAffinity, "<vcpu cpuset>: the CPU list is empty"),
		refuseZero(z.Topology.Dies, cpu.FieldDies, "<topology dies>: the minimum is 1"),
		refuseZero(z.Topology.Clusters, cpu.FieldClusters, "<topology clusters>: the minimum is 1"),
	)
}

func refuseZero[T comparable](value *T, field cpu.Field, cause string) error {
	var zero T
	if value != nil && *value == zero {
		return vcpus.Refuse(field, "%s", cause)
	}
	return nil
}
