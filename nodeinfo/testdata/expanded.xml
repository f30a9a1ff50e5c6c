<cpu mode='custom' match='exact'>
  <model fallback='forbid'>Haswell</model>
  <vendor>Intel</vendor>
  <feature policy='require' name='fpu'/>
  <feature policy='require' name='sse2'/>
  <feature policy='require' name='avx2'/>
  <feature policy='disable' name='rtm'/>
</cpu>
