<domainCapabilities>
  <domain>kvm</domain>
  <machine>pc-i440fx-8.2</machine>
  <arch>x86_64</arch>
  <vcpu max='255'/>
  <cpu>
    <mode name='host-passthrough' supported='yes'/>
    <mode name='maximum' supported='no'/>
    <mode name='host-model' supported='yes'>
      <model fallback='forbid'>Haswell</model>
      <vendor>Intel</vendor>
      <feature policy='require' name='hypervisor'/>
      <feature policy='require' name='pdpe1gb'/>
      <feature policy='disable' name='rtm'/>
    </mode>
    <mode name='custom' supported='yes'>
      <model usable='yes'>qemu64</model>
      <model usable='yes'>Westmere</model>
      <model usable='no'>Haswell</model>
      <model usable='unknown'>Haswell-noTSX</model>
      <model usable='no'>Skylake-Server</model>
      <blockers model='Skylake-Server'>
        <feature name='rtm'/>
        <feature name='avx512f'/>
      </blockers>
    </mode>
  </cpu>
</domainCapabilities>
