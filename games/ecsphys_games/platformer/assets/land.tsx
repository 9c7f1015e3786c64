<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.10" name="land" tilewidth="64" tileheight="64" tilecount="80" columns="16">
 <image source="land.png" width="1024" height="320" />
 <tile id="0">
  <properties>
   <property name="one_way" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="1">
  <properties>
   <property name="one_way" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="2">
  <properties>
   <property name="one_way" type="bool" value="true" />
  </properties>
 </tile>
 <tile id="19">
  <objectgroup>
   <object id="1" x="0" y="0">
    <polygon points="0,64 64,32 64,64" />
   </object>
  </objectgroup>
 </tile>
 <tile id="21">
  <objectgroup>
   <object id="1" x="0" y="0">
    <polygon points="0,64 0,32 64,0 64,64" />
   </object>
  </objectgroup>
 </tile>
 <tile id="23">
  <objectgroup>
   <object id="1" x="0" y="0">
    <polygon points="0,64 64,32 64,64" />
   </object>
  </objectgroup>
 </tile>
 <tile id="24">
  <objectgroup>
   <object id="1" x="0" y="0">
    <polygon points="0,64 0,32 64,0 64,64" />
   </object>
  </objectgroup>
 </tile>
 <tile id="30">
  <objectgroup>
   <object id="1" x="0" y="0">
    <polygon points="0,64 0,0 64,64" />
   </object>
  </objectgroup>
 </tile>
 <tile id="32">
  <objectgroup>
   <object id="1" x="0" y="0">
    <polygon points="0,64 0,0 64,64" />
   </object>
  </objectgroup>
 </tile>
 <tile id="43">
  <objectgroup>
   <object id="1" x="0" y="0">
    <polygon points="0,64 0,0 64,32 64,64" />
   </object>
  </objectgroup>
 </tile>
 <tile id="45">
  <objectgroup>
   <object id="1" x="0" y="0">
    <polygon points="0,64 0,32 64,64" />
   </object>
  </objectgroup>
 </tile>
 <tile id="46">
  <objectgroup>
   <object id="1" x="0" y="0">
    <polygon points="0,64 0,0 64,32 64,64" />
   </object>
  </objectgroup>
 </tile>
 <tile id="48">
  <objectgroup>
   <object id="1" x="0" y="0">
    <polygon points="0,64 0,32 64,64" />
   </object>
  </objectgroup>
 </tile>
 <tile id="60" type="spikes">
  <properties>
   <property name="sensor" type="bool" value="true" />
  </properties>
  <objectgroup>
   <object id="1" x="0" y="0">
    <polygon points="0,64 0,41.6 64,41.6 64,64" />
   </object>
  </objectgroup>
 </tile>
</tileset>
