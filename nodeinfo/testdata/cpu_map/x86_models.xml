<cpus>
  <model name='qemu64'>
    <feature name='fpu'/>
    <feature name='sse2'/>
    <feature name='svm'/>
  </model>
  <model name='Westmere'>
    <feature name='aes'/>
    <feature name='fpu'/>
    <feature name='sse2'/>
  </model>
  <model name='Haswell'>
    <model name='Westmere'/>
    <feature name='avx2'/>
    <feature name='rtm'/>
    <feature name='mpx' removed='yes'/>
    <feature name='vmx-ept' added='yes'/>
  </model>
  <model name='Haswell-noTSX'>
    <model name='Haswell'/>
    <feature name='rtm' removed='yes'/>
  </model>
  <model name='Skylake-Server'>
    <model name='Haswell'/>
    <feature name='avx512f'/>
  </model>
</cpus>
