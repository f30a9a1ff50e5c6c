package kubevirtattr_test

import (
	"slices"
	"testing"

	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/kubevirtattr"
)

type setting = platformtest.Setting

func read(read string, wrote ...string) platformtest.Value {
	return platformtest.Value{Wrote: wrote, Read: read}
}

func values(path string, values ...platformtest.Value) setting {
	return setting{Path: path, Values: values}
}

func laws(f kubevirtattr.Flavor, own ...setting) platformtest.Laws {
	const devices = `{"domain":{"devices":{"disks":[{"name":"root"}],"interfaces":[{"name":"a"}]}},"volumes":[{"name":"ci"}]}`
	plain := platformtest.Plain
	return platformtest.Laws{
		Rules: f.Rules(), Request: updateRequest(f),
		Samples: []platformtest.Sample{{Config: devices, Remote: devices, Settings: slices.Concat(own, []setting{
			plain("/domain/cpu/cores", `1`, `4`), plain("/volumes/0/cloudInitNoCloud/userData", `"a"`, `"b"`),
			plain("/nodeSelector/worker", `""`, `"true"`), plain("/tolerations", `[{"key":"a"}]`, `[{"key":"a"},{"key":"b"}]`),
			values("/domain/cpu/model", read(``, `"EPYC"`), read(`null`, `""`)),
			values("/domain/features/kvm/hidden", read(``, `true`), read(`null`, `false`)),
			values("/domain/resources/limits/cpu", read(`"2"`, `2`, `"2000m"`), read(`"1500m"`, `1.5`)),
			values("/domain/machine/type", read(`"pc-q35-rhel9.6.0"`, `"q35"`), read(``, `"pc-q35-rhel8.6.0"`)),
			values("/domain/devices/disks/0", read(`{"disk":{"bus":"virtio"}}`, `{"disk":{}}`), read(`{"cdrom":{"bus":"sata"}}`, `{"cdrom":{}}`)),
			values("/domain/firmware/bootloader", read(``, `{"efi":{}}`), read(``, `{"bios":{}}`)),
			{Path: "/domain/devices/interfaces/0/macAddress", Open: []string{`""`, `null`}, Values: []platformtest.Value{
				read(``, `"02:00:00:00:00:aa"`, `"02:00:00:00:00:AA"`), read(``, `"02:00:00:00:00:bb"`),
			}},
		})}},
		Secrets: []string{
			`{"volumes":[{"name":"root"},{"name":"ci","cloudInitNoCloud":{"userData":"SECRET","networkData":"SECRET"}}]}`,
			`{"volumes":[{"name":"ci","cloudInitConfigDrive":{"userDataBase64":"SECRET"}}]}`,
		},
		Wrappers: []string{"/spec/template/spec", "/spec", "/template/spec", "/items/0/spec/template/spec"},
	}
}

func FuzzKubeVirtLaws(f *testing.F) {
	laws(kubeVirt,
		values("/domain/memory/guest", read(`"4Gi"`, `"4096Mi"`, `4294967296`), read(``, `"4G"`)),
		platformtest.Plain("/domain/memory/hugepages/pageSize", `"2Mi"`, `"1Gi"`),
	).Fuzz(f)
}

func FuzzHarvesterLaws(f *testing.F) {
	const zoneA, zoneB, cpuManager = `{"key":"zone","values":["a"]}`, `{"key":"zone","values":["b"]}`, `{"key":"cpumanager","values":["true"]}`
	term := func(expressions string) string { return `[{"matchExpressions":[` + expressions + `]}]` }
	laws(harvester,
		values("/domain/memory/guest", read(``, `"4Gi"`, `"4096Mi"`), read(``, `"4196Mi"`), read(`"7936Mi"`, `"8Gi"`)),
		setting{Path: "/domain/resources/requests/cpu", Values: []platformtest.Value{read(``, `"500m"`, `0.5`), read(`"1"`, `1`)}, Open: []string{`null`}},
		platformtest.Plain("/domain/cpu/maxSockets", `4`, `8`),
		values("/domain/devices/interfaces/0", read(`{"binding":{"name":"managedtap"}}`, `{"bridge":{}}`), read(``, `{"sriov":{}}`)),
		values("/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms",
			read(term(zoneA+","+cpuManager), term(zoneA)), read(term(zoneB+","+cpuManager), term(zoneB))),
	).Fuzz(f)
}
