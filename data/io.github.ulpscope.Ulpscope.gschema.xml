<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <schema id="io.github.ulpscope.Ulpscope" path="/io/github/ulpscope/Ulpscope/">
    <key name="width" type="i">
      <default>1200</default>
      <summary>The window's width</summary>
    </key>
    <key name="height" type="i">
      <default>800</default>
      <summary>The window's height</summary>
    </key>
    <key name="maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="page" type="s">
      <default>''</default>
      <summary>The page in sight, named as for --page</summary>
    </key>
    <key name="device-api" type="s">
      <default>''</default>
      <summary>The chosen device's API</summary>
      <description>A device is found again by API and name, since its ID can change.</description>
    </key>
    <key name="device-name" type="s">
      <default>''</default>
      <summary>The chosen device's name</summary>
    </key>
    <key name="flags" type="a{ss}">
      <default>{}</default>
      <summary>The build flags of each API</summary>
    </key>
    <key name="fma" type="s">
      <choices>
        <choice value="default"/>
        <choice value="off"/>
        <choice value="forced"/>
      </choices>
      <default>'default'</default>
      <summary>The FMA setting</summary>
    </key>
    <key name="drafts" type="a{sv}">
      <default>{}</default>
      <summary>What was typed on each page</summary>
    </key>
  </schema>
</schemalist>
