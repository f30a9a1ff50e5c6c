package proxmoxattr_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

// TestAnyMixOfDiskParts holds each request to its plan, for strings that a fuzzer of
// bytes would take long to find.
func TestAnyMixOfDiskParts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words string) string {
		fields := strings.Fields(words)
		return strings.Trim(fields[random.IntN(len(fields))], "-")
	}
	const stored = `tank:vm-1-disk-0,size=32G local:1/vm-1-disk-0.raw,size=8G local:1/vm-1-disk-0.qcow2,format=qcow2,size=32G
		local:iso/a.iso,media=cdrom,size=600M none,media=cdrom tank:vm-1-cloudinit,media=cdrom tank:vm-1-disk-0,media=cdrom /dev/sdb,size=32G`
	const options = "- - - - ,ssd=1 ,cache=none ,cache=unsafe ,backup=0 ,mbps=5 ,mbps_rd=5 ,serial=a"
	written := func() string {
		return pick("tank:32 tank:64 tank:0 local:32 32 volume=ceph:8 tank:vm-1-disk-0 tank:vm-1-disk-9 local:iso/b.iso none tank:cloudinit local:cloudinit /dev/sdb") +
			pick("- - - - ,size=32G ,size=64G ,format=qcow2 ,media=cdrom ,media=disk ,import-from=a:b ,bps_wr=1048576") + pick(options)
	}
	sent := 0
	for range 4000 {
		key := pick("scsi0 sata0 ide2 cdrom")
		slot := strings.Replace(key, "cdrom", "ide2", 1)
		held := pick(stored) + pick(options)
		remote := fmt.Sprintf(`{%q:%q%s}`, slot, held, pick(`- ,"current":{} ,"current":{"`+slot+`":"`+pick(stored)+`"}`))
		in := computeattr.Input{Config: blob(fmt.Sprintf(`{%q:%q}`, key, written())), Remote: blob(remote)}
		if random.IntN(2) == 0 {
			in.Previous = blob(fmt.Sprintf(`{%q:%q}`, key, written()))
			in.Applied = in.Previous
		}
		plan, err := proxmoxattr.Rules().Plan(in)
		require.NoError(t, err, "%+v", in)
		projection, err := proxmoxattr.Rules().Project(in.Config, in.Remote)
		require.NoError(t, err, "%+v", in)
		require.Empty(t, planOf(t, projection.String(), projection.String(), remote).Changes(), "%+v gave %s", in, projection)

		request, err := proxmoxattr.UpdateRequest(plan)
		step := fmt.Sprintf("%+v\n%v\n%+v", in, plan, request)
		require.Equal(t, plan.Effect() == computeattr.Refused, err != nil, step)
		if err != nil {
			continue
		}
		calls := len(request.Params) + len(request.Moves) + len(request.Resizes)
		require.Equal(t, plan.IsEmpty(), calls+len(request.Deferred) == 0, step)
		require.NotRegexp(t, `^(file=)?(\w+:)?\d+(,|$)|\*|allocation|default|import-from|[,=]bps|cloudinit\.`, request.Params.Get(slot), step)
		require.False(t, request.Params.Has("delete") || len(request.Moves) > 0 && request.Params.Has(slot), step)
		sent += min(calls, 1)
	}
	require.Greater(t, sent, 1500)
}
