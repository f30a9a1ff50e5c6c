package proxmoxattr_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

const guest = `{"cores":2,"affinity":"0-3","arch":"x86_64","cipassword":"**********","digest":"ab","boot":"cdn",
	"ipconfig0":"ip=192.0.2.5/24,gw=192.0.2.1","net0":"virtio=BC:24:11:00:00:0A,bridge=vmbr0",
	"scsi0":"tank:vm-1-disk-0,size=32G","ide2":"local:iso/a.iso,media=cdrom,size=600M",
	"efidisk0":"tank:vm-1-disk-1,size=128K"}`

func TestUpdateRequest(t *testing.T) {
	for name, c := range map[string]struct {
		previous, config string
		want             proxmoxattr.Request
	}{
		"nothing": {config: `{"cores":"2","scsi0":"tank:32"}`, want: params()},
		"unchanged root-only keys and secrets stay out": {
			previous: `{"cipassword":"s"}`, config: `{"cores":4,"affinity":"0,1-3","arch":"x86_64","cipassword":"s"}`,
			want: params("cores", "4"),
		},
		"changed root-only key": {config: `{"affinity":"4-6,12"}`, want: params("affinity", "4-6,12")},
		"removals": {
			previous: `{"net0":"virtio","scsi0":"tank:32","cipassword":"s","tags":"gone already"}`, config: `{"affinity":""}`,
			want: params("delete", "affinity,net0,scsi0,cipassword"),
		},
		"rotated password": {previous: `{"cipassword":"a"}`, config: `{"cipassword":"b&c=d"}`, want: params("cipassword", "b&c=d")},
		"scalars":          {config: `{"onboot":true,"kvm":false,"memory":4.096e3}`, want: params("onboot", "1", "kvm", "0", "memory", "4096")},
		"text stays text":  {config: `{"description":"\"a\", <b>]\n&delete=scsi0"}`, want: params("description", "\"a\", <b>]\n&delete=scsi0")},
		"SSH keys":         {config: `{"sshkeys":"ssh-rsa A+b/= o@p\n"}`, want: params("sshkeys", "ssh-rsa%20A%2Bb%2F%3D%20o%40p")},
		"encoded SSH keys": {config: `{"sshkeys":"ssh-rsa%20A%2Bb"}`, want: params("sshkeys", "ssh-rsa%20A%2Bb")},
		"NIC":              {config: `{"net0":"model=e1000,bridge=vmbr1"}`, want: params("net0", "e1000=BC:24:11:00:00:0A,bridge=vmbr1")},
		"legacy boot goes": {config: `{"boot":"order=scsi0"}`, want: params("boot", "order=scsi0")},
		"DHCP":             {config: `{"ipconfig0":"ip=dhcp"}`, want: params("ipconfig0", "ip=dhcp")},
		"new disk":         {config: `{"scsi1":"tank:8,format=raw"}`, want: params("scsi1", "tank:8,format=raw")},
		"another CD":       {config: `{"ide2":"local:iso/b.iso"}`, want: params("ide2", "local:iso/b.iso,media=cdrom")},
		"resize alone": {
			config: `{"scsi0":"tank:64"}`,
			want:   proxmoxattr.Request{Params: url.Values{}, Resizes: []proxmoxattr.Resize{{Disk: "scsi0", Bytes: 64 << 30}}},
		},
		"option, move and resize": {
			config: `{"scsi0":"local:40,format=qcow2,ssd=1"}`,
			want: proxmoxattr.Request{
				Params:  url.Values{"scsi0": {"tank:vm-1-disk-0,size=32G,ssd=1"}},
				Moves:   []proxmoxattr.Move{{Disk: "scsi0", Storage: "local", Format: "qcow2"}},
				Resizes: []proxmoxattr.Resize{{Disk: "scsi0", Bytes: 40 << 30}},
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := proxmoxattr.UpdateRequest(planOf(t, c.previous, c.config, guest))
			require.NoError(t, err)
			assert.Equal(t, c.want, got)
		})
	}
}

func params(pairs ...string) proxmoxattr.Request {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	return proxmoxattr.Request{Params: values}
}

func TestUpdateRequestRefuses(t *testing.T) {
	for _, c := range []struct{ previous, config, path, cause string }{
		{``, `{"scsi0":"tank:16"}`, "/scsi0/size", "shrink"},
		{``, `{"ide2":"local:16"}`, "/ide2/file", "holds a CD"},
		{``, `{"efidisk0":"tank:1,efitype=4m"}`, "/efidisk0/efitype", "fixed"},
		{``, `{"cipassword":"**********"}`, "/cipassword", "mask"},
		{``, `{"delete":"scsi0"}`, "/delete", "parameter"},
		{``, `{"a,scsi0":1}`, "/a,scsi0", "letters"},
		{``, `{"args":["a"]}`, "/args", "array"},
		{`{"node":"a"}`, `{"node":"b"}`, "/node", "another node"},
		{`{"vmid":1}`, `{"vmid":2}`, "/vmid", "new guest"},
	} {
		_, err := proxmoxattr.UpdateRequest(planOf(t, c.previous, c.config, guest))
		var fault *computeattr.Error
		require.ErrorAs(t, err, &fault, c.config)
		assert.Equal(t, c.path, fault.Path)
		assert.ErrorContains(t, err, c.cause)
	}
}

func TestUpdateRequestNeverAllocatesUnderOtherRules(t *testing.T) {
	plan, err := computeattr.Rules{}.Plan(computeattr.Input{Config: blob(`{"scsi0":"tank:32,ssd=1"}`), Remote: blob(guest)})
	require.NoError(t, err)
	request, err := proxmoxattr.UpdateRequest(plan)
	require.NoError(t, err)
	assert.Equal(t, params("scsi0", "tank:vm-1-disk-0,ssd=1,size=32G"), request)
}
