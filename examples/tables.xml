<?xml version="1.0" encoding="UTF-8"?>
<vosi:tableset xmlns:vosi="http://www.ivoa.net/xml/VOSITables/v1.0"
               xmlns:vs="http://www.ivoa.net/xml/VODataService/v1.1"
               xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <schema>
    <name>default</name>
    <description>Synthetic catalogues, written by make_catalogues.py</description>
    <table>
      <name>optical</name>
      <description>A synthetic optical survey</description>
      <column>
        <name>id</name>
        <description>Number in the catalogue</description>
        <ucd>meta.id;meta.main</ucd>
        <dataType xsi:type="vs:VOTableType">int</dataType>
      </column>
      <column>
        <name>ra</name>
        <description>Right ascension, ICRS</description>
        <unit>deg</unit>
        <ucd>pos.eq.ra;meta.main</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>dec</name>
        <description>Declination, ICRS</description>
        <unit>deg</unit>
        <ucd>pos.eq.dec;meta.main</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>pos_err</name>
        <description>One sigma along each axis</description>
        <unit>arcsec</unit>
        <ucd>stat.error;pos.eq</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>mag</name>
        <description>Visual magnitude</description>
        <unit>mag</unit>
        <ucd>phot.mag;em.opt.V</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>parallax</name>
        <description>Parallax, for stars alone</description>
        <unit>mas</unit>
        <ucd>pos.parallax</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>kind</name>
        <description>star, galaxy or quasar</description>
        <ucd>src.class</ucd>
        <dataType xsi:type="vs:VOTableType" arraysize="*">char</dataType>
      </column>
      <column>
        <name>name</name>
        <description>Made-up designation</description>
        <ucd>meta.id</ucd>
        <dataType xsi:type="vs:VOTableType" arraysize="*">char</dataType>
      </column>
    </table>
    <table>
      <name>optical2</name>
      <description>The synthetic optical survey at a second epoch, when a few stars have brightened</description>
      <column>
        <name>id</name>
        <description>Number in the catalogue</description>
        <ucd>meta.id;meta.main</ucd>
        <dataType xsi:type="vs:VOTableType">int</dataType>
      </column>
      <column>
        <name>ra</name>
        <description>Right ascension, ICRS</description>
        <unit>deg</unit>
        <ucd>pos.eq.ra;meta.main</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>dec</name>
        <description>Declination, ICRS</description>
        <unit>deg</unit>
        <ucd>pos.eq.dec;meta.main</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>pos_err</name>
        <description>One sigma along each axis</description>
        <unit>arcsec</unit>
        <ucd>stat.error;pos.eq</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>mag</name>
        <description>Visual magnitude</description>
        <unit>mag</unit>
        <ucd>phot.mag;em.opt.V</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>name</name>
        <description>Made-up designation</description>
        <ucd>meta.id</ucd>
        <dataType xsi:type="vs:VOTableType" arraysize="*">char</dataType>
      </column>
    </table>
    <table>
      <name>infrared</name>
      <description>A synthetic infrared survey</description>
      <column>
        <name>id</name>
        <description>Number in the catalogue</description>
        <ucd>meta.id;meta.main</ucd>
        <dataType xsi:type="vs:VOTableType">int</dataType>
      </column>
      <column>
        <name>ra</name>
        <description>Right ascension, ICRS</description>
        <unit>deg</unit>
        <ucd>pos.eq.ra;meta.main</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>dec</name>
        <description>Declination, ICRS</description>
        <unit>deg</unit>
        <ucd>pos.eq.dec;meta.main</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>pos_err</name>
        <description>One sigma along each axis</description>
        <unit>arcsec</unit>
        <ucd>stat.error;pos.eq</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>mag</name>
        <description>K magnitude</description>
        <unit>mag</unit>
        <ucd>phot.mag;em.IR.K</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>quality</name>
        <description>From A, the best, to C</description>
        <ucd>meta.code.qual</ucd>
        <dataType xsi:type="vs:VOTableType" arraysize="*">char</dataType>
      </column>
      <column>
        <name>name</name>
        <description>Made-up designation</description>
        <ucd>meta.id</ucd>
        <dataType xsi:type="vs:VOTableType" arraysize="*">char</dataType>
      </column>
    </table>
    <table>
      <name>xray</name>
      <description>A synthetic X-ray survey</description>
      <column>
        <name>id</name>
        <description>Number in the catalogue</description>
        <ucd>meta.id;meta.main</ucd>
        <dataType xsi:type="vs:VOTableType">int</dataType>
      </column>
      <column>
        <name>ra</name>
        <description>Right ascension, ICRS</description>
        <unit>deg</unit>
        <ucd>pos.eq.ra;meta.main</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>dec</name>
        <description>Declination, ICRS</description>
        <unit>deg</unit>
        <ucd>pos.eq.dec;meta.main</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>pos_err</name>
        <description>One sigma along each axis</description>
        <unit>arcsec</unit>
        <ucd>stat.error;pos.eq</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>flux</name>
        <description>X-ray flux</description>
        <unit>mW.m**-2</unit>
        <ucd>phot.flux;em.X-ray</ucd>
        <dataType xsi:type="vs:VOTableType">double</dataType>
      </column>
      <column>
        <name>band</name>
        <description>Where it is brighter: soft or hard</description>
        <ucd>instr.bandpass</ucd>
        <dataType xsi:type="vs:VOTableType" arraysize="*">char</dataType>
      </column>
      <column>
        <name>name</name>
        <description>Made-up designation</description>
        <ucd>meta.id</ucd>
        <dataType xsi:type="vs:VOTableType" arraysize="*">char</dataType>
      </column>
    </table>
  </schema>
</vosi:tableset>
