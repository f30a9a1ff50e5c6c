package libvirtattr_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/libvirtattr"
)

// later is a domain of a later libvirt, with something unknown in each element that the codec writes.
const later = `<memory unit='KiB' new='1'>1024</memory><vcpu new='2'>2</vcpu><new><thing/></new>
	<vcpus><vcpu id='0' enabled='yes' new='3'/><vcpu id='1' enabled='yes'/></vcpus>
	<cputune><new/><vcpupin vcpu='0' cpuset='1' new='4'/></cputune>
	<cpu mode='custom' new='5'><model new='6'>EPYC</model><topology sockets='2' cores='1' threads='1' new='7'/>
	<feature name='aes' policy='require' new='8'/><numa><cell cpus='0-1' memory='1024' unit='KiB' new='9'/></numa></cpu>|<new/>`

func TestTheCodecKeepsWhatItDoesNotKnow(t *testing.T) {
	base := xmlOf(t, later)
	remote, err := libvirtattr.CPU().Codec.Decode(base)
	require.NoError(t, err)
	config := spec(t, `{"vcpus":1,"model":"Haswell","features":{"aes":"disable"},"pins":{"0":"3"}}`)
	plan, err := libvirtattr.CPU().Diff(cpu.Input{Config: config, Remote: remote})
	require.NoError(t, err)
	edited, err := libvirtattr.CPU().Codec.Apply(base, plan)
	require.NoError(t, err)
	edited, err = libvirtattr.EncodeMemory(edited, 2<<20)
	require.NoError(t, err)

	want := strings.NewReplacer("1024", "2048", ">2<", ">1<", "<vcpu id='1' enabled='yes'/>", "", "cpuset='1'", "cpuset='3'",
		"EPYC", "Haswell", "sockets='2'", "sockets='1'", "require", "disable", "0-1", "0").Replace(later)
	assert.Equal(t, formatXML(t, xmlOf(t, want)), formatXML(t, edited))

	request, err := libvirtattr.EditRequest(base, edited)
	require.NoError(t, err)
	assert.Equal(t, formatXML(t, edited), request.XML)
	assert.Equal(t, "PinVcpuFlags 0 3", callsOf(request))
}

func TestHistoriesOfTheDocument(t *testing.T) {
	platformtest.History{
		Codec: platformtest.Codec{Platform: libvirtattr.CPU()},
		Send: func(t *testing.T, base, edited computeattr.Blob) computeattr.Blob {
			request, err := libvirtattr.EditRequest(base, edited)
			require.NoError(t, err)
			if request.XML == "" {
				return base
			}
			return parseXML(t, request.XML)
		},
		Base:      xmlOf(t, `<memory unit='KiB'>4096</memory><vcpu>1</vcpu><cpu><new a='1'/></cpu><new/>`).String(),
		Unmanaged: []string{"/memory", "/cpu/new", "/new"},
		Groups:    cpuGroups,
	}.Run(t)
}

func TestCountsThatDisagreeCanBeMended(t *testing.T) {
	decoded, err := libvirtattr.DecodeCPU(xmlOf(t, `<vcpu>8</vcpu><cpu><topology sockets='2' cores='2' threads='1'/></cpu>`))
	requireFault(t, err, cpu.FieldVCPUs, "product")
	assert.JSONEq(t, `{"vcpus":8,"sockets":2,"cores":2,"threads":1}`, text(t, decoded))

	decoded, err = libvirtattr.DecodeCPU(xmlOf(t, `<vcpu>two</vcpu>`))
	requireFault(t, err, cpu.FieldVCPUs, `<vcpu>: "two" is not a whole number`)
	assert.Zero(t, decoded)
}
