<capabilities>
  <host>
    <uuid>0b9e4c1a-52d7-4f60-8a33-7c5d2e91f4b8</uuid>
    <cpu>
      <arch>aarch64</arch>
      <model>cortex-a72</model>
      <vendor>ARM</vendor>
      <topology sockets='1' dies='1' cores='2' threads='1'/>
      <feature name='fp'/>
      <feature name='asimd'/>
      <feature name='crc32'/>
    </cpu>
    <migration_features>
      <live/>
      <uri_transports>
        <uri_transport>tcp</uri_transport>
        <uri_transport>rdma</uri_transport>
      </uri_transports>
    </migration_features>
    <topology>
      <cells num='1'>
        <cell id='0'>
          <memory unit='KiB'>4194304</memory>
          <cpus num='2'>
            <cpu id='0' socket_id='0' die_id='0' core_id='0' siblings='0'/>
            <cpu id='1' socket_id='0' die_id='0' core_id='1' siblings='1'/>
          </cpus>
        </cell>
      </cells>
    </topology>
  </host>
</capabilities>
