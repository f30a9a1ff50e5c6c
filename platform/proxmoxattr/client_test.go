package proxmoxattr_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

// script answers each read with its next config, and notes the other calls.
type script struct {
	reads, calls []string
	failing      string
}

func (s *script) call(_ context.Context, method, path string, form url.Values) ([]byte, error) {
	if method == "GET" {
		answer := s.reads[0]
		s.reads = s.reads[1:]
		return []byte(answer), nil
	}
	query, err := url.QueryUnescape(form.Encode())
	s.calls = append(s.calls, strings.TrimSpace(fmt.Sprintln(method, path, query)))
	if path == s.failing {
		return nil, errors.New("no space left")
	}
	return nil, err
}

func TestClientSendsOptionsAfterTheMove(t *testing.T) {
	plan := planOf(t, ``, `{"scsi0":"local:64,format=qcow2,ssd=1"}`, `{"digest":"a","scsi0":"tank:vm-1-disk-0,format=raw,size=32G,backup=0","current":{}}`)
	s := script{reads: []string{`{"digest":"b","scsi0":"local:1/vm-1-disk-0.qcow2,backup=0,size=64G","current":{}}`}}
	require.NoError(t, proxmoxattr.Client(s.call).Update(t.Context(), "1", plan))
	assert.Equal(t, []string{
		"POST /qemu/1/config digest=a&revert=scsi0",
		"POST /qemu/1/move_disk disk=scsi0&format=qcow2&storage=local",
		"PUT /qemu/1/resize disk=scsi0&size=68719476736",
		"POST /qemu/1/config digest=b&scsi0=local:1/vm-1-disk-0.qcow2,size=64G,backup=0,ssd=1",
	}, s.calls)

	s = script{reads: []string{`{"digest":"b","scsi0":"local:vm-1-disk-0,backup=0,size=64G","current":{}}`}}
	require.NoError(t, proxmoxattr.Client(s.call).Update(t.Context(), "1", plan))
	assert.Equal(t, []string{"POST /qemu/1/config digest=b&scsi0=local:vm-1-disk-0,size=64G,backup=0,ssd=1"}, s.calls[3:],
		"a storage that lacks the format gets no second copy")

	s = script{failing: "/qemu/1/move_disk"}
	assert.EqualError(t, proxmoxattr.Client(s.call).Update(t.Context(), "1", plan), "VM 1, move_disk: no space left")
	assert.Len(t, s.calls, 2)
}

func TestClientFitsARestoredDiskBeforeItStarts(t *testing.T) {
	s := script{reads: []string{`{"digest":"a","scsi0":"tank:vm-7-disk-0,iothread=1,size=8G"}`}}
	vmid, err := proxmoxattr.Client(s.call).Create(t.Context(), blob(`{"vmid":7,"archive":"a:backup/b","start":1,"scsi0":"tank:16,backup=0"}`))
	require.NoError(t, err)
	assert.Equal(t, "7", vmid)
	assert.Equal(t, []string{
		"POST /qemu archive=a:backup/b&vmid=7",
		"POST /qemu/7/config digest=a&scsi0=tank:vm-7-disk-0,iothread=1,size=8G,backup=0",
		"PUT /qemu/7/resize disk=scsi0&size=17179869184",
		"POST /qemu/7/status/start",
	}, s.calls)
}

func TestClientNamesTheVMOnlyOnceItExists(t *testing.T) {
	for failing, want := range map[string]string{"/qemu": "", "/qemu/7/resize": "7"} {
		s := script{failing: failing}
		vmid, err := proxmoxattr.Client(s.call).Create(t.Context(), blob(`{"vmid":7,"scsi0":"tank:16,import-from=a:import/a"}`))
		require.ErrorContains(t, err, "no space left")
		assert.Equal(t, want, vmid)
		assert.Equal(t, want == "", strings.Contains(err.Error(), "VM 7 may exist"))
	}
}

func TestClientGivesTheBootDiskAnotherKey(t *testing.T) {
	plan := planOf(t, `{"scsi0":"tank:32"}`, `{"virtio0":"tank:vm-1-disk-0","boot":"order=virtio0"}`,
		`{"scsi0":"tank:vm-1-disk-0,size=32G","boot":"order=scsi0","current":{}}`)
	assert.Equal(t, []string{"scsi0 will be detached, and its volume, tank:vm-1-disk-0, attached as virtio0."}, proxmoxattr.Warnings(plan))

	s := script{reads: []string{`{"data":{"status":"running"}}`}}
	require.ErrorContains(t, proxmoxattr.Client(s.call).Update(t.Context(), "1", plan), "shut it down first")
	assert.Empty(t, s.calls)

	s = script{reads: []string{`{"data":{"status":"stopped"}}`, `{"unused0":"tank:vm-1-disk-0","boot":" ","current":{}}`}}
	require.NoError(t, proxmoxattr.Client(s.call).Update(t.Context(), "1", plan))
	assert.Equal(t, []string{"POST /qemu/1/config delete=scsi0", "POST /qemu/1/config boot=order=virtio0&virtio0=tank:vm-1-disk-0"}, s.calls)
}

func TestClientRefusesBeforeItSends(t *testing.T) {
	var s script
	client := proxmoxattr.Client(s.call)
	_, err := client.Create(t.Context(), blob(`{"cores":2}`))
	assert.ErrorContains(t, err, "/vmid")
	assert.ErrorContains(t, client.Update(t.Context(), "1", planOf(t, ``, `{"scsi0":"tank:32"}`, ``)), "empty document")
	assert.ErrorAs(t, client.Update(t.Context(), "1", planOf(t, ``, `{"cores":4,"scsi0":"tank:16"}`, guest)), new(*computeattr.Error))
	assert.Empty(t, s.calls)
}
