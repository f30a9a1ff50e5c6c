package proxmoxattr_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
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
				Params:   url.Values{"revert": {"scsi0"}},
				Deferred: []string{"scsi0"},
				Moves:    []proxmoxattr.Move{{Disk: "scsi0", Storage: "local", Format: "qcow2"}},
				Resizes:  []proxmoxattr.Resize{{Disk: "scsi0", Bytes: 40 << 30}},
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

func request(plan computeattr.Plan) (any, error) { return proxmoxattr.UpdateRequest(plan) }

func TestRequestCases(t *testing.T) {
	platformtest.RunRequestCases(t, "proxmox", proxmoxattr.Rules(), request)
	platformtest.RunRequestFile(t, "testdata/requests.json", proxmoxattr.Rules(), request)
}

func TestCreateFormDropsNothing(t *testing.T) {
	got, err := proxmoxattr.EditRequest(computeattr.Blob{}, blob(`{"vmid":100,"node":"a","pool":"p","start":true,"cores":1,"cpu":"kvm64",
		"tags":"","vcpus":0,"cipassword":"s","sshkeys":"ssh-rsa A","cdrom":"none","scsi0":"tank:64,import-from=a:import/a"}`))
	require.NoError(t, err)
	want := params("vmid", "100", "node", "a", "pool", "p", "start", "1", "cores", "1", "cpu", "kvm64",
		"cipassword", "s", "sshkeys", "ssh-rsa%20A", "ide2", "none,media=cdrom", "scsi0", "tank:0,import-from=a:import/a")
	want.Resizes = []proxmoxattr.Resize{{Disk: "scsi0", Bytes: 64 << 30}}
	assert.Equal(t, want, got)

	got, err = proxmoxattr.EditRequest(computeattr.Blob{}, blob(`{"archive":"a:backup/b","force":1,"storage":"tank","kvm":1,"scsi0":"tank:64"}`))
	require.NoError(t, err)
	want = params("archive", "a:backup/b", "force", "1", "storage", "tank", "kvm", "1")
	want.Deferred = []string{"scsi0"}
	assert.Equal(t, want, got, "a restore takes no disks")

	got, err = proxmoxattr.EditRequest(computeattr.Blob{}, blob(`{"ostemplate":"a:vztmpl/b","password":"s","rootfs":"tank:8","unprivileged":1}`))
	require.NoError(t, err)
	assert.Equal(t, params("ostemplate", "a:vztmpl/b", "password", "s", "rootfs", "tank:8", "unprivileged", "1"), got)

	_, err = proxmoxattr.EditRequest(computeattr.Blob{}, blob(`{"vmid":100,"scsi0":"tank:32,size=64G"}`))
	assert.ErrorContains(t, err, "two sizes")
}

func TestEditRequestNeverDestroys(t *testing.T) {
	for edited, cause := range map[string]string{
		`{"unused0":"tank:vm-1-disk-1","force":1}`: "/force: in an update this would destroy",
		`{"scsi0":"tank:vm-1-disk-0"}`:             "/unused0: this is the server's record",
	} {
		_, err := proxmoxattr.EditRequest(blob(`{"scsi0":"tank:vm-1-disk-0","unused0":"tank:vm-1-disk-1"}`), blob(edited))
		assert.ErrorContains(t, err, cause)
	}
}

func TestLongPropertyStringIsRefused(t *testing.T) {
	var parts strings.Builder
	for i := range 20000 {
		fmt.Fprintf(&parts, ",k%d=1", i)
	}
	plan := planOf(t, ``, `{"scsi0":"tank:32`+parts.String()+`"}`, guest)
	assert.ErrorContains(t, plan.Refusal(), "limited to 4096 bytes")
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
		{`{"node":"a"}`, `{"node":"b"}`, "/node", "only the create call"},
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
