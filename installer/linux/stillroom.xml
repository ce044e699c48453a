<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-stillroom">
    <comment>Stillroom project</comment>
    <icon name="stillroom"/>
    <glob pattern="*.stillroom"/>
  </mime-type>
</mime-info>
