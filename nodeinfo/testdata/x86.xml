<capabilities>
  <host>
    <uuid>d41f7a90-3c25-4b8e-b6d1-09e5a7c3f212</uuid>
    <cpu>
      <arch>x86_64</arch>
      <model>Haswell</model>
      <vendor>Intel</vendor>
      <microcode version='4294967295'/>
      <counter name='tsc' frequency='4500000000'/>
      <topology sockets='1' dies='1' cores='2' threads='2'/>
      <feature name='vmx'/>
      <feature name='pdpe1gb'/>
      <feature name='invtsc'/>
    </cpu>
    <migration_features>
      <live/>
      <uri_transports>
        <uri_transport>tcp</uri_transport>
      </uri_transports>
    </migration_features>
    <topology>
      <cells num='2'>
        <cell id='0'>
          <memory unit='KiB'>8388608</memory>
          <pages unit='KiB' size='4'>1835008</pages>
          <pages unit='KiB' size='2048'>512</pages>
          <distances>
            <sibling id='0' value='10'/>
            <sibling id='1' value='21'/>
          </distances>
          <cpus num='4'>
            <cpu id='0' socket_id='0' core_id='0' siblings='0,4'/>
            <cpu id='1' socket_id='0' core_id='1' siblings='1,5'/>
            <cpu id='4' socket_id='0' core_id='0' siblings='0,4'/>
            <cpu id='5' socket_id='0' core_id='1' siblings='1,5'/>
          </cpus>
        </cell>
        <cell id='1'>
          <memory unit='KiB'>8388608</memory>
          <cpus num='4'>
            <cpu id='2' socket_id='1' core_id='0' siblings='2,6'/>
            <cpu id='3' socket_id='1' core_id='1' siblings='3,7'/>
            <cpu id='6' socket_id='1' core_id='0' siblings='2,6'/>
            <cpu id='7' socket_id='1' core_id='1' siblings='3,7'/>
          </cpus>
        </cell>
      </cells>
    </topology>
    <cache>
      <bank id='0' level='3' type='both' size='6' unit='MiB' cpus='0-1,4-5'/>
    </cache>
  </host>
  <guest>
    <os_type>hvm</os_type>
    <arch name='x86_64'>
      <machine maxCpus='288'>pc-q35-8.2</machine>
      <machine canonical='pc-q35-8.2' maxCpus='288'>q35</machine>
      <machine maxCpus='255' deprecated='yes'>pc-i440fx-2.0</machine>
      <domain type='qemu'/>
      <domain type='kvm'/>
    </arch>
  </guest>
  <guest>
    <os_type>hvm</os_type>
    <arch name='aarch64'>
      <machine maxCpus='512'>virt-8.2</machine>
      <machine canonical='virt-8.2' maxCpus='512'>virt</machine>
      <domain type='qemu'/>
    </arch>
  </guest>
</capabilities>
