<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-whittle-project">
    <comment>Whittle project</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="whittle"/>
    <glob pattern="*.whittle"/>
    <magic priority="60">
      <match type="string" offset="0" value="SQLite format 3">
        <match type="string" offset="68" value="WHIT"/>
      </match>
    </magic>
  </mime-type>
</mime-info>
