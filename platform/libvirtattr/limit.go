package libvirtattr

import (
	"cmp"
	"errors"
	"math"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// A limit is a quota of CPU time in each period. Both are in microseconds.
const (
	minQuota      = 1000
	maxQuota      = 17592186044415
	minPeriod     = 1000
	maxPeriod     = 1000000
	defaultPeriod = 100000 // the kernel's
)

// limitIn returns the domain's cap in host CPUs, or 0. The whole domain and each
// running vCPU can both have a quota, and the tighter one holds.
func limitIn(domain *libvirtxml.Domain) (float64, error) {
	tune := valueOf(domain.CPUTune)
	whole, wholeErr := bandwidth("global_", valueOf(tune.GlobalQuota).Value, valueOf(tune.GlobalPeriod).Value, 1)
	each, eachErr := bandwidth("", valueOf(tune.Quota).Value, valueOf(tune.Period).Value, onlineIn(domain))
	if whole > 0 && each > 0 {
		return min(whole, each), nil
	}
	return max(whole, each), errors.Join(wholeErr, eachErr)
}

func bandwidth(prefix string, quota int64, period uint64, threads int) (float64, error) {
	period = cmp.Or(period, defaultPeriod)
	switch {
	case period < minPeriod || period > maxPeriod:
		return 0, vcpus.Refuse(cpu.FieldLimit, "<%speriod> must be from %d to %d, not %d", prefix, minPeriod, maxPeriod, period)
	case quota <= 0:
		return 0, nil
	case quota < minQuota || quota > maxQuota:
		return 0, vcpus.Refuse(cpu.FieldLimit, "<%squota> must be negative, or from %d to %d, not %d", prefix, minQuota, int64(maxQuota), quota)
	}
	return float64(quota) * float64(threads) / float64(period), nil
}

// bandwidthFor finds a quota and a period that read back as exactly limit.
// One that was merely close would be a difference in every plan.
func bandwidthFor(limit float64, preferred uint64) (quota int64, period uint64, ok bool) {
	fits := func(candidate uint64) bool {
		quota, period = int64(math.Round(limit*float64(candidate))), candidate
		return period >= minPeriod && period <= maxPeriod && quota >= minQuota && float64(quota)/float64(period) == limit
	}
	ok = fits(preferred) || fits(defaultPeriod)
	for candidate := uint64(maxPeriod); !ok && candidate >= minPeriod; candidate-- {
		ok = fits(candidate)
	}
	return quota, period, ok
}

// encodeLimit takes a limit that has passed verify.
func encodeLimit(domain *libvirtxml.Domain, limit float64) {
	if present, err := limitIn(domain); err == nil && present == limit {
		return
	}
	tune := ensure(&domain.CPUTune)
	tune.Quota, tune.GlobalQuota = nil, nil
	if limit > 0 {
		quota, period, _ := bandwidthFor(limit, valueOf(tune.GlobalPeriod).Value)
		tune.GlobalQuota = &libvirtxml.DomainCPUTuneQuota{Value: quota}
		tune.GlobalPeriod = &libvirtxml.DomainCPUTunePeriod{Value: period}
	}
}
