<cpus>
  <feature name='aes'/>
  <feature name='avx2'/>
  <feature name='avx512f'/>
  <feature name='fpu'/>
  <feature name='hypervisor'/>
  <feature name='mpx'/>
  <feature name='pdpe1gb'/>
  <feature name='rtm'/>
  <feature name='sse2'/>
  <feature name='svm'/>
  <feature name='vmx'/>
  <feature name='vmx-ept'/>
  <feature name='x2apic'/>
  <feature name='xsaves'/>
  <feature name='invtsc' migratable='no'/>
</cpus>
