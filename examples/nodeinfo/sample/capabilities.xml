<capabilities>
  <host>
    <uuid>6f1d0c52-7b3e-4a19-9c44-2e8a5d71b0f3</uuid>
    <cpu>
      <arch>x86_64</arch>
      <model>Cascadelake-Server-noTSX</model>
      <vendor>Intel</vendor>
      <topology sockets='1' dies='1' cores='8' threads='2'/>
      <feature name='vmx'/>
      <feature name='pdcm'/>
      <feature name='md-clear'/>
      <feature name='stibp'/>
      <feature name='arch-capabilities'/>
      <feature name='invtsc'/>
    </cpu>
    <migration_features>
      <live/>
      <uri_transports>
        <uri_transport>tcp</uri_transport>
        <uri_transport>rdma</uri_transport>
      </uri_transports>
    </migration_features>
    <topology>
      <cells num='2'>
        <cell id='0'>
          <memory unit='KiB'>67108864</memory>
          <pages unit='KiB' size='4'>14680064</pages>
          <pages unit='KiB' size='2048'>0</pages>
          <pages unit='KiB' size='1048576'>8</pages>
          <distances>
            <sibling id='0' value='10'/>
            <sibling id='1' value='21'/>
          </distances>
          <cpus num='16'>
            <cpu id='0' socket_id='0' die_id='0' core_id='0' siblings='0,16'/>
            <cpu id='1' socket_id='0' die_id='0' core_id='1' siblings='1,17'/>
            <cpu id='2' socket_id='0' die_id='0' core_id='2' siblings='2,18'/>
            <cpu id='3' socket_id='0' die_id='0' core_id='3' siblings='3,19'/>
            <cpu id='4' socket_id='0' die_id='0' core_id='4' siblings='4,20'/>
            <cpu id='5' socket_id='0' die_id='0' core_id='5' siblings='5,21'/>
            <cpu id='6' socket_id='0' die_id='0' core_id='6' siblings='6,22'/>
            <cpu id='7' socket_id='0' die_id='0' core_id='7' siblings='7,23'/>
            <cpu id='16' socket_id='0' die_id='0' core_id='0' siblings='0,16'/>
            <cpu id='17' socket_id='0' die_id='0' core_id='1' siblings='1,17'/>
            <cpu id='18' socket_id='0' die_id='0' core_id='2' siblings='2,18'/>
            <cpu id='19' socket_id='0' die_id='0' core_id='3' siblings='3,19'/>
            <cpu id='20' socket_id='0' die_id='0' core_id='4' siblings='4,20'/>
            <cpu id='21' socket_id='0' die_id='0' core_id='5' siblings='5,21'/>
            <cpu id='22' socket_id='0' die_id='0' core_id='6' siblings='6,22'/>
            <cpu id='23' socket_id='0' die_id='0' core_id='7' siblings='7,23'/>
          </cpus>
        </cell>
        <cell id='1'>
          <memory unit='KiB'>67108864</memory>
          <pages unit='KiB' size='4'>14680064</pages>
          <pages unit='KiB' size='2048'>0</pages>
          <pages unit='KiB' size='1048576'>8</pages>
          <distances>
            <sibling id='0' value='21'/>
            <sibling id='1' value='10'/>
          </distances>
          <cpus num='16'>
            <cpu id='8' socket_id='1' die_id='0' core_id='0' siblings='8,24'/>
            <cpu id='9' socket_id='1' die_id='0' core_id='1' siblings='9,25'/>
            <cpu id='10' socket_id='1' die_id='0' core_id='2' siblings='10,26'/>
            <cpu id='11' socket_id='1' die_id='0' core_id='3' siblings='11,27'/>
            <cpu id='12' socket_id='1' die_id='0' core_id='4' siblings='12,28'/>
            <cpu id='13' socket_id='1' die_id='0' core_id='5' siblings='13,29'/>
            <cpu id='14' socket_id='1' die_id='0' core_id='6' siblings='14,30'/>
            <cpu id='15' socket_id='1' die_id='0' core_id='7' siblings='15,31'/>
            <cpu id='24' socket_id='1' die_id='0' core_id='0' siblings='8,24'/>
            <cpu id='25' socket_id='1' die_id='0' core_id='1' siblings='9,25'/>
            <cpu id='26' socket_id='1' die_id='0' core_id='2' siblings='10,26'/>
            <cpu id='27' socket_id='1' die_id='0' core_id='3' siblings='11,27'/>
            <cpu id='28' socket_id='1' die_id='0' core_id='4' siblings='12,28'/>
            <cpu id='29' socket_id='1' die_id='0' core_id='5' siblings='13,29'/>
            <cpu id='30' socket_id='1' die_id='0' core_id='6' siblings='14,30'/>
            <cpu id='31' socket_id='1' die_id='0' core_id='7' siblings='15,31'/>
          </cpus>
        </cell>
      </cells>
    </topology>
    <cache>
      <bank id='0' level='3' type='both' size='11' unit='MiB' cpus='0-7,16-23'/>
      <bank id='1' level='3' type='both' size='11' unit='MiB' cpus='8-15,24-31'/>
    </cache>
  </host>
  <guest>
    <os_type>hvm</os_type>
    <arch name='x86_64'>
      <wordsize>64</wordsize>
      <emulator>/usr/bin/qemu-system-x86_64</emulator>
      <machine maxCpus='255'>pc-i440fx-8.2</machine>
      <machine canonical='pc-i440fx-8.2' maxCpus='255'>pc</machine>
      <machine maxCpus='1024'>pc-q35-8.2</machine>
      <machine canonical='pc-q35-8.2' maxCpus='1024'>q35</machine>
      <domain type='qemu'/>
      <domain type='kvm'/>
    </arch>
  </guest>
</capabilities>
