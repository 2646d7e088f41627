<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-queuescope">
    <comment>Queuescope run</comment>
    <icon name="queuescope"/>
    <glob pattern="*.qscope"/>
    <magic>
      <match type="string" offset="0" value="\x89QSCOPE\n"/>
    </magic>
  </mime-type>
</mime-info>
