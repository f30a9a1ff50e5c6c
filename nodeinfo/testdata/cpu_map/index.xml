<!-- A toy in the format of libvirt's CPU map. The models are far smaller than the real ones. -->
<cpus>
  <arch name='x86'>
    <include filename='x86_features.xml'/>
    <include filename='x86_models.xml'/>
  </arch>
  <arch name='arm'>
    <include filename='never_read.xml'/>
  </arch>
</cpus>
